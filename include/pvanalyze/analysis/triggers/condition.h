// What a recording waits for, as `--trigger` and the `--stopping-event-*` options say it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pvanalyze {

struct TriggerCondition {
  enum class Kind : uint8_t { gc_pause, gen2, gc_heap, request, exception, cpu, memory, counter, event };

  Kind kind{};
  std::string text;  // as it was typed
  double limit = 0;  // in ms, bytes or percent of a core, or in the counter's own unit
  bool is_below = false;
  std::string source;  // of a counter or an event; a counter's may be empty
  std::string name;    // of a counter or an event, or part of an exception; empty for any
  std::vector<std::pair<std::string, std::string>> fields;  // that the event must have, with these values

  bool is_passed_by(double value) const { return is_below ? value < limit : value > limit; }
  bool needs_readings() const { return kind == Kind::cpu || kind == Kind::memory; }

  // Those that must be recorded for it, in the syntax of `--providers`.
  std::string providers() const;
};

// Both throw UsageError, also for a condition that can never hold.
TriggerCondition parse_trigger(std::string_view text);
TriggerCondition parse_stopping_event(std::string_view provider, std::string_view event,
                                      std::string_view filter);

// Whether an event of that name is the one that was asked for. Case and slashes do not count.
bool is_event_name(std::string_view name, std::string_view asked);

}  // namespace pvanalyze
