// Where the time of an activity went, once the samples have their names.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "pvanalyze/analysis/cpu/cpu_samples.h"
#include "pvanalyze/analysis/requests/activity_tracker.h"

namespace pvanalyze {

// `unknown` has the time of the parts that the trace cannot tell apart.
enum class TimePart : uint8_t { running, blocked, lock_wait, gc_pause, outgoing, child, awaiting, unknown };

inline constexpr size_t time_part_count = 8;

// They add up to the duration. A part is nothing if the trace has no events of its kind.
struct TimeParts {
  std::array<std::optional<double>, time_part_count> ms;

  std::optional<double>& operator[](TimePart part) { return ms[index_of(part)]; }
  const std::optional<double>& operator[](TimePart part) const { return ms[index_of(part)]; }
  TimePart largest() const;
};

class TimeAccount {
 public:
  // After the pass. The samples must cover the whole trace.
  TimeAccount(ActivityEvidence evidence, CpuSamples& samples);

  // Nothing if the trace has no activity ids.
  std::optional<TimeParts> parts_of(const TimeUse& use) const;
  std::optional<double> allocated_by(const TimeUse& use) const;

  bool has_samples() const { return !sites_.empty(); }

 private:
  struct SiteSamples {
    Weight running;
    double waiting_ms = 0;
  };

  void split_thread_time(const TimeUse& use, TimeParts& parts) const;

  ActivityEvidence evidence_;
  HashMap<SiteId, SiteSamples> sites_;
  Weight all_running_;
};

}  // namespace pvanalyze
