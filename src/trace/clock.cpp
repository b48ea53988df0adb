#include "pvanalyze/trace/clock.h"

#include <numeric>

#include "pvanalyze/base/numbers.h"

namespace pvanalyze {

std::optional<WallTime> Clock::to_wall_time(Ticks ticks) const {
  if (!start_time) return std::nullopt;
  return start_time->plus(
      to_integer(elapsed(ticks) * WallTime::units_per_second / static_cast<double>(ticks_per_second)));
}

Ticks Clock::first_tick_where(const std::function<bool(double)>& reached) const {
  Ticks low = earliest_ticks;
  Ticks high = latest_ticks;
  while (low < high) {
    const Ticks middle = std::midpoint(low, high);
    if (reached(to_ms(middle))) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace pvanalyze
