// The machine code of another process, and the files that it comes from. Only Linux tells. Most of it can
// still be read when the process has ended, and where the system forbids reading another process's memory.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pvanalyze/base/storage.h"

namespace pvanalyze {

struct CodeMapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t file_offset = 0;
  uint64_t inode = 0;
  std::string path;  // as the process sees it

  // The runtime maps its code twice, once to write and once to run, from a file that exists only in memory.
  bool is_double_mapped() const { return path.starts_with("/memfd:doublemapper"); }
  bool is_vdso() const { return path == "[vdso]"; }
  bool is_of_file() const { return inode != 0 && !is_double_mapped(); }
};

class ProcessCode {
 public:
  // Null if the system does not tell.
  static std::unique_ptr<ProcessCode> open(int64_t process);

  virtual ~ProcessCode() = default;

  // The executable ones, as they are now.
  virtual std::vector<CodeMapping> mappings() = 0;

  // Null unless the path, as the process sees it, leads to a regular file with that inode. 0 stands for any.
  virtual std::unique_ptr<Storage> map_file(const std::string& path, uint64_t inode) = 0;

  // For a mapping that is not of a file. Returns how many bytes it could read.
  virtual size_t read(const CodeMapping& mapping, uint64_t address, std::span<uint8_t> buffer) = 0;

  // A word of its data, such as a cell that calls go through. Nothing where its memory may not be read.
  virtual std::optional<uint64_t> pointer_at(uint64_t address) = 0;
};

}  // namespace pvanalyze
