#include "pvanalyze/analysis/triggers/firing.h"

#include <fmt/format.h>

#include "pvanalyze/base/option_values.h"

namespace pvanalyze {

collector::TriggerFired Firing::to_stored(const Clock& clock) const {
  const auto ticks_at = [&clock](double wanted_ms) {
    return static_cast<uint64_t>(clock.start_ticks) +
           static_cast<uint64_t>(wanted_ms * static_cast<double>(clock.ticks_per_second) / 1000);
  };
  return {
      {},         condition, ticks_at(time_ms), ticks_at(since_ms), value ? fmt::format("{}", *value) : "",
      description};
}

FiringReader::FiringReader(Dispatcher& events, const Clock& clock) {
  const auto keep = [this, clock](const Event&, const collector::TriggerFired& stored) {
    std::string_view digits = stored.value;
    const double sign = digits.starts_with('-') ? -1 : 1;
    digits.remove_prefix(sign < 0 ? 1 : 0);
    const std::optional<double> size = take_number(digits);
    firing_ = {stored.condition, clock.to_ms(static_cast<Ticks>(stored.ticks)),
               clock.to_ms(static_cast<Ticks>(stored.since_ticks)),
               size ? std::optional(sign * *size) : std::nullopt, stored.description};
  };
  events.on<collector::TriggerFired>(keep, whole_trace);
}

}  // namespace pvanalyze
