// A trace's clock, and stretches of its time. Analyses count in milliseconds since the start of the trace.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>

#include "pvanalyze/base/calendar.h"

namespace pvanalyze {

using Ticks = int64_t;

inline constexpr Ticks earliest_ticks = std::numeric_limits<Ticks>::min();
inline constexpr Ticks latest_ticks = std::numeric_limits<Ticks>::max();
inline constexpr double forever_ms = std::numeric_limits<double>::infinity();

struct Clock {
  std::optional<WallTime> start_time;  // none if the header's date is impossible
  Ticks start_ticks = 0;
  int64_t ticks_per_second = 1;  // positive

  // A time before the start counts as the start. The order of operations gives the original's last digit.
  double to_ms(Ticks ticks) const { return elapsed(ticks) * 1000.0 / static_cast<double>(ticks_per_second); }

  std::optional<WallTime> to_wall_time(Ticks ticks) const;

  // The first tick whose time in ms satisfies `reached`, which must stay true once it is.
  Ticks first_tick_where(const std::function<bool(double)>& reached) const;

 private:
  double elapsed(Ticks ticks) const {
    if (ticks <= start_ticks) return 0;
    return static_cast<double>(static_cast<uint64_t>(ticks) - static_cast<uint64_t>(start_ticks));
  }
};

// Both ends belong to it.
struct Window {
  double from_ms = 0;
  double to_ms = forever_ms;

  bool is_whole() const { return from_ms <= 0 && to_ms == forever_ms; }
  bool contains(double time_ms) const { return time_ms >= from_ms && time_ms <= to_ms; }
  bool overlaps(double begin_ms, double end_ms) const { return end_ms >= from_ms && begin_ms <= to_ms; }

  // How much of it lies within a trace of that duration.
  double length_within(double duration_ms) const {
    return std::max(0.0, std::min(to_ms, duration_ms) - from_ms);
  }
};

}  // namespace pvanalyze
