// Why a recording was made, and how its program ended.
#pragma once

#include "pvanalyze/schema/collector/collector_events.h"

namespace pvanalyze::collector {

// The last event of a trace whose program ended without being asked to.
struct ProgramEnded : Stored<ProgramEnded, 40, 2> {
  static constexpr std::string_view name = "ProgramEnded";

  enum class Cause : uint8_t {
    exit,
    signal,
    unknown,  // a process that the collector had not started died
  };

  Cause cause = Cause::exit;
  uint32_t code = 0;  // the exit code, or the signal's number

  void fields(auto& field) {
    field("Cause", cause);
    field("Code", code);
  }
};

// It is written a moment after the time that it tells. Both times are on the trace's clock.
struct TriggerFired : Stored<TriggerFired, 41, 2> {
  static constexpr std::string_view name = "TriggerFired";

  std::string condition;
  uint64_t ticks = 0;
  uint64_t since_ticks = 0;  // when what fired began
  std::string value;         // a decimal number, or empty
  std::string description;

  void fields(auto& field) {
    field("Condition", condition);
    field("Ticks", ticks);
    field("SinceTicks", since_ticks);
    field("Value", value);
    field("Description", description);
  }
};

}  // namespace pvanalyze::collector
