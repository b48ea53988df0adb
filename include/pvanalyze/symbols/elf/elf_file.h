// A native library or program of Linux, or the file of its debug symbols. elfutils reads it, and is linked in
// only on Linux x64. The bytes are untrusted. Addresses are the file's own, before it is loaded.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "pvanalyze/base/storage.h"
#include "pvanalyze/symbols/elf/frame_rule.h"

namespace pvanalyze {

struct ElfFunction {
  uint64_t start = 0;
  uint64_t end = 0;
  std::string name;  // as in the source, without parameters
};

class ElfFile {
 public:
  static bool is_supported();

  // Null if it is of another kind, or `file` is null.
  static std::unique_ptr<ElfFile> open(std::shared_ptr<const Storage> file);

  virtual ~ElfFile() = default;

  // In hexadecimal, or empty. A file of debug symbols has that of its library.
  virtual std::string build_id() const = 0;

  // Nothing unless that part of the file is loaded as code.
  virtual std::optional<uint64_t> address_of(uint64_t file_offset) const = 0;

  virtual std::optional<ElfFunction> function_at(uint64_t address) = 0;

  // From `.eh_frame`. Nothing if that says nothing of the address, or what FrameRule cannot.
  virtual std::optional<FrameRule> rule_at(uint64_t address) = 0;
};

}  // namespace pvanalyze
