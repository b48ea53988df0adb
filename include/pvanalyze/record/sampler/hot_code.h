// Stores the machine code of each method that becomes hot, and where its calls lead, for `asm`. It is read at
// once, since the process may be gone by the end of the recording.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "pvanalyze/listings/disassembler.h"
#include "pvanalyze/record/added_events.h"
#include "pvanalyze/record/sampler/code_space.h"
#include "pvanalyze/record/sampler/native_names.h"

namespace pvanalyze::record {

class HotCode {
 public:
  HotCode(CodeSpace& code, NativeNames& native_names) : code_(code), native_names_(native_names) {}

  // Takes the innermost address of each sample.
  void count(uint64_t address, Instant time, AddedEvents& events);

 private:
  using BodyKey = std::tuple<uint64_t, uint64_t, uint64_t>;  // its start, its end and its method

  using Calls = std::map<uint32_t, BranchTarget>;  // by offset

  Calls store_code(const ManagedBody& body, Instant time, AddedEvents& events);
  void store_targets(uint64_t start, Calls& calls, Instant time, AddedEvents& events);
  std::optional<uint64_t> end_of_call(BranchTarget destination);

  CodeSpace& code_;
  NativeNames& native_names_;
  std::map<BodyKey, uint64_t> samples_;  // of the current round
  uint64_t round_samples_ = 0;
  std::map<BodyKey, Calls> stored_;  // with the calls whose target is not yet known
  uint64_t stored_bytes_ = 0;
};

}  // namespace pvanalyze::record
