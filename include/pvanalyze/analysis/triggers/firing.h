// The moment at which a trigger's condition held, and how a trace stores it.
#pragma once

#include <optional>
#include <string>

#include "pvanalyze/schema/collector/ending_events.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

struct Firing {
  std::string condition;
  double time_ms = 0;
  double since_ms = 0;          // when what fired began
  std::optional<double> value;  // in the unit of the condition's limit
  std::string description;      // "GC 17, of gen2, paused the process for 312.0 ms"

  collector::TriggerFired to_stored(const Clock& clock) const;
};

// The trigger that a trace was saved for. An earlier one may be in it too.
class FiringReader : Analyzer {
 public:
  FiringReader(Dispatcher& events, const Clock& clock);

  const std::optional<Firing>& firing() const { return firing_; }

 private:
  std::optional<Firing> firing_;
};

}  // namespace pvanalyze
