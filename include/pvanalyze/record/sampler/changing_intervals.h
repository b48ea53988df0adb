// Work that repeats at the pace of the samples, or at a simple multiple of it, is always met at the same
// places. So a timer's interval is drawn anew after every few dozen of its samples. The interval belongs to
// the timer and not to the thread: the kernel swaps the timers of related threads when it switches between
// them.
#pragma once

#include <map>
#include <vector>

#include "pvanalyze/record/sampler/perf_records.h"

namespace pvanalyze::record {

class ChangingIntervals {
 public:
  explicit ChangingIntervals(SampleRings& rings) : rings_(rings) {}

  // The CPU time that a sample stands for.
  std::chrono::nanoseconds weigh(const PerfSample& sample);

  // After the rings were emptied.
  void change_due_ones();

 private:
  struct Timer {
    size_t samples = 0;  // since the last change
    std::chrono::nanoseconds interval{};
    std::chrono::nanoseconds cut_off{};  // what a change took from the running interval
  };

  SampleRings& rings_;
  std::map<uint64_t, Timer> timers_;
  std::vector<uint64_t> due_;
};

}  // namespace pvanalyze::record
