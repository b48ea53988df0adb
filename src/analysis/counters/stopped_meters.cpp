#include "pvanalyze/analysis/counters/stopped_meters.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/schema/clr/process_events.h"
#include "pvanalyze/schema/libraries/counter_events.h"

namespace pvanalyze {

StoppedMeters::StoppedMeters(Dispatcher& events) : remarks_(events.remarks()), window_(events.window()) {
  events.on<libraries::MetersRead>(
      [this](const Event& event, const libraries::MetersRead& /*read*/) {
        Times& times = processes_[event.process];
        if (times.read_ms) times.interval_ms = event.time_ms - *times.read_ms;
        times.read_ms = event.time_ms;
        times.ended_ms.reset();
      },
      whole_trace);
  events.on<libraries::InstrumentEnded>(
      [this](const Event& event, const libraries::InstrumentEnded& /*ended*/) {
        processes_[event.process].ended_ms = event.time_ms;
      },
      whole_trace);
  // The first is written when a recording stops, and the second shows how far a truncated one got.
  const auto still_records = [this](const Event& event, const auto& /*view*/) {
    processes_[event.process].recorded_ms = event.time_ms;
  };
  events.on<clr::ProcessInfo>(still_records, whole_trace);
  events.on<libraries::CounterValue>(still_records, whole_trace);
}

void StoppedMeters::warn_if_any() const {
  constexpr double intervals_missed = 2;
  for (const auto& [process, times] : processes_) {
    const double end_ms = std::min(times.recorded_ms, window_.to_ms);
    if (!times.ended_ms || end_ms - *times.ended_ms < intervals_missed * times.interval_ms) continue;
    remarks_.warn(
        "missingSeries",
        fmt::format("the meters stopped at {:.0f} ms, and their later values are missing; that happens "
                    "when another recording with the same ClientId ends",
                    *times.ended_ms));
  }
}

}  // namespace pvanalyze
