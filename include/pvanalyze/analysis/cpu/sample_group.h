// What the CPU analysis gives its users, whichever way the samples were taken.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "pvanalyze/analysis/stacks/call_sites.h"
#include "pvanalyze/analysis/stacks/cpu_basis.h"

namespace pvanalyze {

enum class SampleState : uint8_t {
  waiting,
  parked,  // counted as waiting on a guess: it stayed put outside managed code, and may have computed there
  running,
  stuck,  // counted as running, but it stayed put outside managed code for a while and may have been blocked
};

inline constexpr size_t sample_state_count = 4;

inline bool is_running(SampleState state) {
  return state == SampleState::running || state == SampleState::stuck;
}

enum class ThreadStates : uint8_t { running, waiting, all };

// Samples of one thread, at one site and in one state. A thread that the sampler cannot see, such as the
// GC's, has a group of no samples at a site that is named after it.
struct SampleGroup {
  Origin origin;
  SampleState state{};
  Weight weight;      // the time that passed, in ms
  double cpu_ms = 0;  // less than that if the thread had to share a core

  bool is_running() const { return pvanalyze::is_running(state); }
};

// The running samples weigh their CPU time, and the other choices the time that passed. Even a thread that
// is only ever seen waiting can have used some CPU.
bool is_among(const SampleGroup& group, ThreadStates states);
Weight weight_of(const SampleGroup& group, ThreadStates states);

// A thread's consecutive samples, all alike and in one bucket. The spans have an element for each sample.
struct SampleStretch {
  SampleGroup samples;
  uint32_t bucket = 0;
  std::span<const double> ends_ms;
  std::span<const double> lengths_ms;
  std::span<const double> cpu_ms;
};

using StretchVisitor = std::function<void(const SampleStretch&)>;

}  // namespace pvanalyze
