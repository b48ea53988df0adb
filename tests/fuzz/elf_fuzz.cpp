// Reads bytes as a native library: its build id, its symbols and its unwinding tables.
#include <cstdlib>

#include "pvanalyze/symbols/elf/elf_file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pvanalyze;
  const auto file = ElfFile::open(std::make_shared<MemoryStorage>(std::vector<uint8_t>(data, data + size)));
  if (!file) return 0;
  file->build_id();
  // The seeds have their code there.
  for (uint64_t offset = 0x1000; offset < 0x1300; offset += 7) {
    const uint64_t address = file->address_of(offset).value_or(offset);
    const std::optional<ElfFunction> function = file->function_at(address);
    if (function && function->start > address) std::abort();
    const std::optional<FrameRule> rule = file->rule_at(address);
    if (rule && rule->frame_end.base >= general_register_count) std::abort();
  }
  return 0;
}
