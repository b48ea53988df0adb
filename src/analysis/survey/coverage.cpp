#include "pvanalyze/analysis/survey/coverage.h"

#include <algorithm>

#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/collector/collector_events.h"

namespace pvanalyze {

EnabledProviders::EnabledProviders(Dispatcher& events, Scope scope) {
  events.on<collector::ProviderEnabled>(
      [this](const Event& /*event*/, const collector::ProviderEnabled& enabled) {
        constexpr uint32_t highest_level = 5;  // which the runtime takes level 0 for
        enabled_.push_back(
            {enabled.provider, enabled.keywords, enabled.level == 0 ? highest_level : enabled.level});
      },
      {Delivery::each, scope});
}

bool EnabledProviders::has_any_of(const std::vector<ProviderSwitch>& switches) const {
  const auto turns_on = [](const ProviderSwitch& on, const ProviderSwitch& wanted) {
    return equals_ignoring_case(on.provider, wanted.provider) && on.level >= wanted.level &&
           (wanted.keywords == 0 || (on.keywords & wanted.keywords) != 0);
  };
  return std::find_first_of(enabled_.begin(), enabled_.end(), switches.begin(), switches.end(), turns_on) !=
         enabled_.end();
}

Coverage::Coverage(Dispatcher& events, const EventCensus& in_window)
    : in_window_(in_window), providers_(events, Scope::whole_trace) {
  if (!events.window().is_whole()) whole_trace_.emplace(events, EventCensus::NameTest(), Scope::whole_trace);
}

bool Coverage::has_recorded(const Topic& topic, const RecordingSigns& signs) const {
  return has_events_of(topic) || (signs.is_companion != nullptr && whole().has_seen(signs.is_companion)) ||
         providers_.has_any_of(signs.switches);
}

}  // namespace pvanalyze
