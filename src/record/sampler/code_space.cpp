#include "pvanalyze/record/sampler/code_space.h"

#include <algorithm>

#include "pvanalyze/schema/clr/code_events.h"
#include "pvanalyze/symbols/metadata/pe_file.h"

namespace pvanalyze::record {
namespace {

ManagedBody body_of(const clr::MethodCode& code) {
  constexpr uint32_t osr_tier = 5;
  return {code.start, code.start + code.size, code.method_id, code.flags.tier() == osr_tier};
}

// The runtime tells of a ReadyToRun method only in its rundown. But the file lists where each one lies, in
// rows of a start, an end and a third word, sorted by address.
std::optional<ManagedBody> precompiled_body_at(const MappedCode& mapped, uint64_t address) {
  constexpr size_t row_size = 12;
  const Bytes file = mapped.file->storage->bytes();
  const std::optional<metadata::PeFile> image = metadata::PeFile::parse(file);
  if (!image) return std::nullopt;
  const Bytes table = image->directory(metadata::Directory::functions);
  const auto body_in_row = [&](size_t row) {
    ByteReader reader(table.subspan(row * row_size));
    const uint32_t start = reader.u32();
    const Bytes code = image->from_address(start);
    if (code.empty()) return ManagedBody{};
    const uint64_t loaded_at =
        address - mapped.file_offset_of(address) + static_cast<uint64_t>(code.data() - file.data());
    return ManagedBody{loaded_at, loaded_at + (reader.u32() - start)};
  };
  size_t low = 0;
  for (size_t high = table.size() / row_size; low < high;) {
    const size_t middle = low + (high - low) / 2;
    const ManagedBody body = body_in_row(middle);
    if (address >= body.start && address < body.end) return body;
    if (address < body.start) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint64_t> MappedCode::elf_address_of(uint64_t address) const {
  return file != nullptr && file->elf ? file->elf->address_of(file_offset_of(address)) : std::nullopt;
}

CodeSpace::CodeSpace(std::unique_ptr<ProcessCode> process) : process_(std::move(process)) {
  read_mappings();
}

void CodeSpace::read_mappings() {
  for (const CodeMapping& mapping : process_->mappings()) add(mapping);
}

void CodeSpace::follow(Dispatcher& runtime_events) {
  runtime_events.on<clr::MethodLoaded>(
      [this](const Event& /*event*/, const clr::MethodLoaded& method) { add(body_of(method.code)); });
  runtime_events.on<clr::MethodListed>(
      [this](const Event& /*event*/, const clr::MethodListed& method) { add(body_of(method.code)); });
  // Events of different threads come in any order, so the place may have been taken again already.
  runtime_events.on<clr::MethodUnloaded>([this](const Event& /*event*/, const clr::MethodUnloaded& method) {
    const ManagedBody body = body_of(method.code);
    const auto known = bodies_.find(body.end);
    if (known != bodies_.end() && known->second.method_id == body.method_id)
      remove_bodies(body.start, body.end);
  });
}

// What lay there keeps the parts that stick out.
void CodeSpace::add(const CodeMapping& mapping) {
  if (mapping.start >= mapping.end) return;
  for (auto next = mappings_.upper_bound(mapping.start);
       next != mappings_.end() && next->second.mapping.start < mapping.end;) {
    const MappedCode older = next->second;
    next = mappings_.erase(next);
    if (older.mapping.inode != mapping.inode) ++epoch_;
    if (older.mapping.start < mapping.start)
      mappings_.insert_or_assign(mapping.start, older).first->second.mapping.end = mapping.start;
    if (older.mapping.end > mapping.end) {
      CodeMapping& rest = mappings_.insert_or_assign(older.mapping.end, older).first->second.mapping;
      rest.file_offset = older.file_offset_of(mapping.end);
      rest.start = mapping.end;
      break;
    }
  }
  mappings_[mapping.end] = {mapping};
}

void CodeSpace::add(const ManagedBody& body) {
  if (body.start >= body.end) return;
  remove_bodies(body.start, body.end);
  bodies_[body.end] = body;
}

void CodeSpace::remove_bodies(uint64_t start, uint64_t end) {
  for (auto next = bodies_.upper_bound(start); next != bodies_.end() && next->second.start < end; ++epoch_)
    next = bodies_.erase(next);
}

bool CodeSpace::has_managed_code() const {
  return std::any_of(mappings_.begin(), mappings_.end(), [](const auto& entry) {
    const CodeMapping& mapping = entry.second.mapping;
    return mapping.is_double_mapped() || mapping.path.ends_with(".dll") ||
           mapping.path.ends_with("/libcoreclr.so");
  });
}

bool CodeSpace::is_code(uint64_t address) const {
  const auto found = mappings_.upper_bound(address);
  return found != mappings_.end() && found->second.mapping.start <= address;
}

const MappedCode* CodeSpace::mapped_at(uint64_t address) {
  if (!is_code(address)) return nullptr;
  MappedCode& mapped = mappings_.upper_bound(address)->second;
  if (mapped.file == nullptr && (mapped.mapping.is_of_file() || mapped.mapping.is_vdso()))
    mapped.file = &file_of(mapped.mapping);
  return &mapped;
}

CodeFile& CodeSpace::file_of(const CodeMapping& mapping) {
  constexpr uint64_t largest_vdso = 1 << 20;
  const auto [entry, is_new] = files_.try_emplace({mapping.path, mapping.inode});
  CodeFile& file = entry->second;
  if (!is_new) return file;
  if (mapping.is_vdso()) {
    std::vector<uint8_t> bytes(std::min(mapping.end - mapping.start, largest_vdso));
    bytes.resize(process_->read(mapping, mapping.start, bytes));
    file.storage = std::make_shared<MemoryStorage>(std::move(bytes));
  } else {
    file.storage = process_->map_file(mapping.path, mapping.inode);
  }
  file.elf = ElfFile::open(file.storage);
  return file;
}

std::optional<ManagedBody> CodeSpace::body_at(uint64_t address) {
  const auto found = bodies_.upper_bound(address);
  if (found != bodies_.end() && found->second.start <= address) return found->second;
  const MappedCode* const mapped = mapped_at(address);
  if (mapped == nullptr || mapped->file == nullptr || !mapped->file->storage) return std::nullopt;
  return precompiled_body_at(*mapped, address);
}

std::vector<uint8_t> CodeSpace::code_from(uint64_t address, size_t size) {
  const MappedCode* const mapped = mapped_at(address);
  if (mapped == nullptr) return {};
  if (mapped->file != nullptr && mapped->file->storage) {
    ByteReader file(mapped->file->storage->bytes());
    file.skip(mapped->file_offset_of(address));
    const Bytes code = file.bytes(std::min(size, file.remaining()));
    return {code.begin(), code.end()};
  }
  std::vector<uint8_t> code(size);
  code.resize(process_->read(mapped->mapping, address, code));
  return code;
}

std::vector<uint8_t> CodeSpace::code_before(uint64_t address, size_t size) {
  const MappedCode* const mapped = mapped_at(address - 1);
  if (mapped == nullptr) return {};
  size = std::min<uint64_t>(size, address - mapped->mapping.start);
  return code_from(address - size, size);
}

}  // namespace pvanalyze::record
