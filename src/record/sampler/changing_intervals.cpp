#include "pvanalyze/record/sampler/changing_intervals.h"

namespace pvanalyze::record {

std::chrono::nanoseconds ChangingIntervals::weigh(const PerfSample& sample, size_t processor) {
  constexpr size_t samples_for_each_interval = 40;
  if (!rings_.is_original(sample.thread)) return sample.interval;
  const TimerKey key{sample.thread, processor};
  Timer& timer = timers_.try_emplace(key, Timer{.interval = sample.interval}).first->second;
  if (++timer.samples == samples_for_each_interval) due_.push_back(key);
  return timer.interval + std::exchange(timer.cut_off, {});
}

// A change starts the interval again, of which half had passed on average.
void ChangingIntervals::change_due_ones() {
  for (const TimerKey& key : std::exchange(due_, {})) {
    Timer& timer = timers_.at(key);
    if (const std::optional<std::chrono::nanoseconds> drawn = rings_.redraw_interval(key.first, key.second))
      timer = {.interval = *drawn, .cut_off = timer.interval / 2};
  }
}

}  // namespace pvanalyze::record
