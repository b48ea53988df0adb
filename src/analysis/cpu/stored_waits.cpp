#include "pvanalyze/analysis/cpu/stored_waits.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/schema/clr/gc_events.h"
#include "pvanalyze/schema/collector/wait_events.h"

namespace pvanalyze {
namespace {

// The end of a wait is known only to within the time between two readings, which is this at most.
constexpr double wait_end_tolerance_ms = 100;

}  // namespace

StoredWaits::StoredWaits(Dispatcher& events, Delivery delivery, Listener listener)
    : listener_(std::move(listener)) {
  events.on<clr::SuspendBegin>(
      [this](const Event& event, const clr::SuspendBegin& /*suspend*/) {
        if (!pauses_.empty()) pauses_.back().to_ms = std::min(pauses_.back().to_ms, event.time_ms);
        while (!pauses_.empty() && pauses_.front().to_ms < event.time_ms - wait_end_tolerance_ms)
          pauses_.pop_front();
        pauses_.push_back({event.time_ms, forever_ms});
      },
      whole_trace);
  events.on<clr::RestartEnd>(
      [this](const Event& event, const clr::RestartEnd& /*restart*/) {
        if (!pauses_.empty()) pauses_.back().to_ms = event.time_ms;
      },
      whole_trace);
  events.on<collector::ThreadWaited>(
      [this](const Event& event, const collector::ThreadWaited& wait) {
        const auto ms_before = [&event](uint64_t ns) {
          return event.time_ms - static_cast<double>(ns) / 1e6;
        };
        if (!may_be_of_pause(ms_before(wait.seen_ago_ns), event.time_ms))
          listener_(event, ms_before(wait.duration_ns), event.time_ms);
      },
      {delivery, Scope::whole_trace});
}

bool StoredWaits::may_be_of_pause(double seen_ms, double end_ms) const {
  return std::any_of(pauses_.begin(), pauses_.end(), [=](const Window& pause) {
    return pause.contains(seen_ms) && end_ms <= pause.to_ms + wait_end_tolerance_ms;
  });
}

}  // namespace pvanalyze
