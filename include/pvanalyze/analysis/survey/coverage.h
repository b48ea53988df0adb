// Which subjects a trace recorded. No events of a kind can mean that none happened or that they were not
// recorded, and only some traces tell which. The window makes no difference here.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/events/event_census.h"
#include "pvanalyze/analysis/survey/topic.h"

namespace pvanalyze {

// A provider that is on with any of these keywords, at this level or above. No keywords stand for any.
struct ProviderSwitch {
  std::string provider;
  uint64_t keywords = 0;
  uint32_t level = 0;
};

inline ProviderSwitch runtime_switch(uint64_t keywords, uint32_t level) {
  return {std::string(clr::name_of(clr::Provider::runtime)), keywords, level};
}

// What shows that a subject was being recorded, even though it has no events.
struct RecordingSigns {
  std::vector<ProviderSwitch> switches;  // any one of them, in the list that `collect` stores in its traces
  bool (*is_companion)(const EventType&,
                       const clr::Description&) = nullptr;  // only the same switch writes it
};

// The list of providers that `collect` stores at the start of its traces. It outlives the dispatcher.
class EnabledProviders : Analyzer {
 public:
  EnabledProviders(Dispatcher& events, Scope scope);

  bool are_known() const { return !enabled_.empty(); }
  bool has_any_of(const std::vector<ProviderSwitch>& switches) const;

 private:
  std::vector<ProviderSwitch> enabled_;
};

class Coverage : Analyzer {
 public:
  // `in_window` counts all events of the dispatcher's window.
  Coverage(Dispatcher& events, const EventCensus& in_window);

  bool has_events_of(const Topic& topic) const { return whole().has_seen(topic.is_about); }
  bool has_recorded(const Topic& topic, const RecordingSigns& signs) const;

  // Whether the trace lists the providers that were on.
  bool knows_providers() const { return providers_.are_known(); }

 private:
  const EventCensus& whole() const { return whole_trace_ ? *whole_trace_ : in_window_; }

  const EventCensus& in_window_;
  std::optional<EventCensus> whole_trace_;  // only if the window is not all of it
  EnabledProviders providers_;
};

}  // namespace pvanalyze
