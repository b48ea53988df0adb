// Stores the native modules and functions that stacks pass through, so that the trace names them on any
// machine.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "pvanalyze/record/added_events.h"
#include "pvanalyze/record/sampler/code_space.h"

namespace pvanalyze::record {

class NativeNames {
 public:
  explicit NativeNames(CodeSpace& code) : code_(code) {}

  // Adds the events for the instruction at that address, unless it has done so before.
  void describe(uint64_t address, Instant time, AddedEvents& events);

 private:
  ElfFile& symbols_of(const MappedCode& mapped);

  CodeSpace& code_;
  std::set<std::pair<const CodeFile*, uint64_t>> modules_;    // by the start of the mapping
  std::set<std::pair<const CodeFile*, uint64_t>> functions_;  // by their start
  HashMap<uint64_t, const CodeFile*> described_;              // a cache of the latest addresses
  std::map<const CodeFile*, std::unique_ptr<ElfFile>> debug_files_;
};

}  // namespace pvanalyze::record
