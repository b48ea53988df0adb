// When events stopped being recorded. A trace lasts longer, by the seconds in which the runtime lists its
// code, and what was under way at the end must not seem to have hung for that long.
#pragma once

#include <algorithm>
#include <optional>

#include "pvanalyze/schema/clr/process_events.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

class RecordingEnd : Analyzer {
 public:
  explicit RecordingEnd(Dispatcher& events) {
    events.on<clr::ProcessInfo>(
        [this](const Event& event, const clr::ProcessInfo& /*info*/) {
          // Some runtimes describe the process at the start instead.
          if (latest_ms_) end_ms_ = event.time_ms;
        },
        whole_trace);
  }

  // The recording was still on at that time.
  void note(double time_ms) { latest_ms_ = std::max(latest_ms_.value_or(0), time_ms); }

  double time_ms(double duration_ms) const {
    return std::max(end_ms_.value_or(duration_ms), latest_ms_.value_or(0));
  }

 private:
  std::optional<double> latest_ms_;
  std::optional<double> end_ms_;
};

}  // namespace pvanalyze
