// What lies at each executable address of the sampled process: a part of a file, or code that the runtime
// made.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "pvanalyze/base/process_code.h"
#include "pvanalyze/symbols/elf/elf_file.h"
#include "pvanalyze/trace/dispatcher.h"

namespace pvanalyze::record {

// A mapped file, as far as it could be opened.
struct CodeFile {
  std::shared_ptr<const Storage> storage;
  std::unique_ptr<ElfFile> elf;
};

struct MappedCode {
  CodeMapping mapping;
  CodeFile* file = nullptr;  // null unless it is a file or the vDSO

  uint64_t file_offset_of(uint64_t address) const { return mapping.file_offset + (address - mapping.start); }
  // Nothing unless it is of an ELF file.
  std::optional<uint64_t> elf_address_of(uint64_t address) const;
};

struct ManagedBody {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t method_id = 0;  // 0 for precompiled code of which the runtime has not told
  bool is_osr = false;     // it takes over from a running method, by on-stack replacement
};

class CodeSpace {
 public:
  explicit CodeSpace(std::unique_ptr<ProcessCode> process);

  // Learns where methods lie from a session's events. It may follow several sessions.
  void follow(Dispatcher& runtime_events);
  void read_mappings();
  void add(const CodeMapping& mapping);
  void add(const ManagedBody& body);

  // Rises when an address may have changed its meaning.
  uint64_t epoch() const { return epoch_; }
  bool has_managed_code() const;

  bool is_code(uint64_t address) const;
  // Null if it is no code. The pointer is good until the next mapping is added.
  const MappedCode* mapped_at(uint64_t address);
  std::optional<ManagedBody> body_at(uint64_t address);

  // As much of it as can be read.
  std::vector<uint8_t> code_from(uint64_t address, size_t size);
  std::vector<uint8_t> code_before(uint64_t address, size_t size);

  ProcessCode& process() { return *process_; }

 private:
  CodeFile& file_of(const CodeMapping& mapping);
  void remove_bodies(uint64_t start, uint64_t end);

  std::unique_ptr<ProcessCode> process_;
  std::map<uint64_t, MappedCode> mappings_;                     // by end
  std::map<uint64_t, ManagedBody> bodies_;                      // by end
  std::map<std::pair<std::string, uint64_t>, CodeFile> files_;  // by path and inode
  uint64_t epoch_ = 0;
};

}  // namespace pvanalyze::record
