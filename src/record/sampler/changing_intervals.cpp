#include "pvanalyze/record/sampler/changing_intervals.h"

#include <utility>

namespace pvanalyze::record {

std::chrono::nanoseconds ChangingIntervals::weigh(const PerfSample& sample) {
  constexpr size_t samples_for_each_interval = 40;
  if (!rings_.is_original(sample.timer)) return sample.interval;
  Timer& timer = timers_.try_emplace(sample.timer, Timer{.interval = sample.interval}).first->second;
  if (++timer.samples == samples_for_each_interval) due_.push_back(sample.timer);
  return timer.interval + std::exchange(timer.cut_off, {});
}

// A change starts the interval again, of which half had passed on average.
void ChangingIntervals::change_due_ones() {
  for (const uint64_t id : std::exchange(due_, {})) {
    Timer& timer = timers_.at(id);
    if (const std::optional<std::chrono::nanoseconds> drawn = rings_.redraw_interval(id))
      timer = {.interval = *drawn, .cut_off = timer.interval / 2};
  }
}

}  // namespace pvanalyze::record
