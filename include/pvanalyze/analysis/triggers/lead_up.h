// What was different in the moments before a trigger fired, compared with the rest of the trace.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/overview/comparison.h"
#include "pvanalyze/analysis/triggers/firing.h"

namespace pvanalyze {

struct LeadUpWindows {
  Window moments;
  std::optional<Window> usual;  // nothing if the trace has too little else
};

LeadUpWindows lead_up_windows(const Firing& firing, double duration_ms);

// The few that stand out: metrics first, and then methods, types and endpoints. Both sides are per second.
std::vector<Change> striking_changes(const Measurements& usual, const Measurements& moments);

}  // namespace pvanalyze
