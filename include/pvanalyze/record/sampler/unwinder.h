// Follows a copy of the top of a thread's stack from frame to frame. Native code says how in its `.eh_frame`,
// and managed code in its prolog. Where the copy ends, the kernel's chain of frame pointers takes over.
//
// It never searches the stack for words that look like return addresses: those of earlier calls still lie
// there.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/base/hash.h"
#include "pvanalyze/record/sampler/code_space.h"
#include "pvanalyze/record/sampler/perf_records.h"

namespace pvanalyze::record {

struct UnwoundStack {
  // The instruction, and then the return addresses. The last is collector::lost_root_address if the rest is
  // unknown.
  std::vector<uint64_t> addresses;
  // It passed code of which nothing is known yet, so it may come out better once more events have arrived.
  bool has_guesses = false;
};

class Unwinder {
 public:
  explicit Unwinder(CodeSpace& code) : code_(code) {}

  // The state needs no more than its instruction, its stack pointer and the copy.
  UnwoundStack unwind(const ThreadState& state);

 private:
  class Walk;

  struct KnownCode {
    std::optional<FrameRule> rule;
    std::optional<ManagedBody> body;
    bool is_of_file = false;
  };

  // An instruction that was interrupted can lie in an epilog. A return address follows a call.
  KnownCode code_at(uint64_t address, bool was_interrupted);
  KnownCode look_up(uint64_t address, bool was_interrupted);
  bool is_return_address(uint64_t address);

  CodeSpace& code_;
  uint64_t epoch_ = 0;
  HashMap<uint64_t, KnownCode> known_;  // by twice the address, plus one if it was interrupted
};

}  // namespace pvanalyze::record
