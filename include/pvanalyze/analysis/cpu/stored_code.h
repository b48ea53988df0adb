// The machine code that `collect` stored for the hottest methods.
#pragma once

#include <map>
#include <vector>

#include "pvanalyze/symbols/code_map.h"

namespace pvanalyze {

struct StoredBody {
  ProcessId process{};
  double time_ms = 0;  // when it was read
  uint64_t start = 0;
  std::vector<uint8_t> code;
  std::map<uint32_t, uint64_t> call_targets;  // by the offset of the call

  // Where its start lay. That has no body unless the trace knows a method of just that start and size.
  Location location_in(CodeMap& map) const;
};

// What lay at the address of an instruction.
Location locate_instruction(CodeMap& map, ProcessId process, uint64_t address, double time_ms);

class StoredCode : Analyzer {
 public:
  explicit StoredCode(Dispatcher& events);

  // After the pass.
  const std::vector<StoredBody>& bodies() const { return bodies_; }

 private:
  StoredBody* latest_at(ProcessId process, uint64_t start);

  std::vector<StoredBody> bodies_;
  std::map<std::pair<ProcessId, uint64_t>, size_t> latest_;  // by their start
};

}  // namespace pvanalyze
