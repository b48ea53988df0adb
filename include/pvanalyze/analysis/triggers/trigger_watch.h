// Watches the events of a live process for conditions, with the analyzers that the reports use. Its state is
// bounded, so it can watch for weeks.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "pvanalyze/analysis/triggers/condition.h"
#include "pvanalyze/analysis/triggers/firing.h"

namespace pvanalyze {

class TriggerWatch : Analyzer {
 public:
  using Listener = std::function<void(const Firing&)>;

  // Its handlers, and `advance_to`, throw InputError once it is known that a condition can never hold.
  TriggerWatch(Dispatcher& events, const std::vector<TriggerCondition>& conditions, const Listener& listener);
  ~TriggerWatch();

  // Says that all events up to then have been delivered. A request can then be late without any event.
  void advance_to(double time_ms);

  class Rule;

 private:
  std::vector<std::unique_ptr<Rule>> rules_;
};

}  // namespace pvanalyze
