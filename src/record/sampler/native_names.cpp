#include "pvanalyze/record/sampler/native_names.h"

#include "pvanalyze/schema/collector/sampler_events.h"
#include "pvanalyze/symbols/elf/debug_files.h"

namespace pvanalyze::record {

void NativeNames::describe(uint64_t address, Instant time, AddedEvents& events) {
  const MappedCode* const mapped = code_.mapped_at(address);
  if (mapped == nullptr || mapped->file == nullptr) return;
  constexpr size_t most_remembered = 30'000;
  if (described_.size() > most_remembered) described_.clear();
  if (std::exchange(described_[address], mapped->file) == mapped->file) return;

  const CodeMapping& mapping = mapped->mapping;
  const std::optional<uint64_t> own_address = mapped->elf_address_of(address);
  const uint64_t bias = address - own_address.value_or(address);
  if (modules_.emplace(mapped->file, mapping.start).second) {
    const std::string build_id = own_address ? mapped->file->elf->build_id() : "";
    events.add(time, collector::NativeModule{{}, mapping.start, mapping.end, bias, build_id, mapping.path});
  }
  if (!own_address) return;
  const std::optional<ElfFunction> function = symbols_of(*mapped).function_at(*own_address);
  if (function && functions_.emplace(mapped->file, function->start + bias).second)
    events.add(time,
               collector::NativeFunction{{}, function->start + bias, function->end + bias, function->name});
}

// A stripped file may have its symbols beside it, as a NativeAOT program does, or in a debug package.
ElfFile& NativeNames::symbols_of(const MappedCode& mapped) {
  ElfFile& own = *mapped.file->elf;
  const auto [entry, is_new] = debug_files_.try_emplace(mapped.file);
  if (is_new) {
    const std::string& path = mapped.mapping.path;
    entry->second = find_debug_file(
        path, own.build_id(), {path.substr(0, path.rfind('/')), "/usr/lib/debug"},
        [this](const std::string& candidate) { return code_.process().map_file(candidate, 0); });
  }
  return entry->second ? *entry->second : own;
}

}  // namespace pvanalyze::record
