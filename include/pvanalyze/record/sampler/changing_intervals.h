// Work that repeats at the pace of the samples, or at a simple multiple of it, is always met at the same
// places. So a thread's interval is drawn anew after every few dozen of its samples.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "pvanalyze/record/sampler/perf_records.h"

namespace pvanalyze::record {

class ChangingIntervals {
 public:
  explicit ChangingIntervals(SampleRings& rings) : rings_(rings) {}

  // The CPU time that a sample stands for. The kernel goes on reporting the first interval after a change.
  std::chrono::nanoseconds weigh(const PerfSample& sample, size_t processor);

  // After the rings were emptied.
  void change_due_ones();

 private:
  // The kernel times a thread on each processor apart.
  using TimerKey = std::pair<uint32_t, size_t>;

  struct Timer {
    size_t samples = 0;  // since the last change
    std::chrono::nanoseconds interval{};
    std::chrono::nanoseconds cut_off{};  // what a change took from the running interval
  };

  SampleRings& rings_;
  std::map<TimerKey, Timer> timers_;
  std::vector<TimerKey> due_;
};

}  // namespace pvanalyze::record
