#include "trigger_rule.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "attachment.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/interrupts.h"
#include "pvanalyze/base/process_usage.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze {

void check_conditions_for(const CollectOptions& options, const record::Target& target) {
  const std::optional<system::ProcessUsage> usage =
      target.is_local ? system::usage_of(target.id) : std::nullopt;
  const uint32_t cores = usage.value_or(system::ProcessUsage()).cores;
  for (const TriggerCondition& condition : options.conditions()) {
    if (condition.needs_readings() && !usage) {
      throw InputError(fmt::format(
          "'{}' can never fire: the system's counts for {} cannot be read from here; use one of its "
          "counters, such as counter:dotnet.process.memory.working_set",
          condition.text, target.label()));
    }
    if (usage && condition.kind == TriggerCondition::Kind::cpu && !condition.is_below &&
        condition.limit >= 100.0 * cores) {
      throw InputError(fmt::format("'{}' can never fire: 100% is one core, and {} may use {}", condition.text,
                                   target.label(), counted(cores, "core")));
    }
  }
}

TriggerRule::TriggerRule(const CollectOptions& options, Keeper& keeper, const Destination& destination,
                         const Console& console)
    : options_(options), keeper_(keeper), destination_(destination), console_(console) {}

void TriggerRule::subscribe(Dispatcher& events, const TraceHeader& header) {
  clock_ = header.clock;
  watch_.emplace(events, options_.conditions(), [this](const Firing& firing) { fire(firing); });
  if (options_.conditions().empty()) return;
  events.subscribe([this](const EventType& /*type*/) {
    return Dispatcher::Subscription{[this](const Event& event) {
      latest_event_ms_ = event.time_ms;
      quiet_ms_ = 0;
    }};
  });
}

// One that comes while another is being saved is in that one's trace.
void TriggerRule::fire(const Firing& firing) {
  if (firing_ || is_done_) return;
  firing_ = firing;
  has_fired_ = true;
  keeper_.on_firing(firing.to_stored(clock_));
  say_now(console_, fmt::format("{} fired at {:.1f} s: {}{}", firing.condition, firing.time_ms / 1000,
                                firing.description, firing.description.ends_with('.') ? "" : "."));
}

// Under load the events may be seconds behind, and only they tell how far. Time in which we were not
// listening, as while saving, is no sign that nothing happened.
double TriggerRule::delivered_until_ms(double now_ms) {
  constexpr double longest_delivery_ms = 1000;
  constexpr double longest_listening_ms = 100;
  quiet_ms_ += std::min(now_ms - std::exchange(last_asked_ms_, now_ms), longest_listening_ms);
  return quiet_ms_ > longest_delivery_ms ? std::max(latest_event_ms_, now_ms - longest_delivery_ms)
                                         : latest_event_ms_;
}

bool TriggerRule::should_stop(const record::RecordingProgress& progress) {
  keeper_.advance(progress);
  if (is_done_) return true;
  // The trigger is stored at the present moment, which the saved part must reach.
  const bool was_stored = firing_.has_value();
  const double now_ms = clock_.to_ms(progress.ticks);
  watch_->advance_to(delivered_until_ms(now_ms));
  if (!firing_ && UserSignal::take())
    fire({"SIGUSR1", now_ms, now_ms, std::nullopt, "the collector got the signal"});
  if (!was_stored) return false;

  if (!saving_until_) {
    const auto after_ms = static_cast<double>(options_.time_after_trigger().count());
    if (now_ms < firing_->time_ms + after_ms && !keeper_.is_full()) return false;
    is_done_ = is_last(progress);
    if (is_done_) return true;
    saving_until_ = progress.ticks;
  }
  if (keeper_.try_to_save(*saving_until_)) {
    firing_.reset();
    saving_until_.reset();
  }
  return false;
}

bool TriggerRule::is_last(const record::RecordingProgress& progress) const {
  if (destination_.saved_count() + 1 == options_.count) return true;
  if (destination_.has_room_for(2 * progress.bytes)) return false;
  note_now(console_, "the disk is nearly full, so this trace is the last");
  return true;
}

void TriggerRule::conclude(const Remarks& remarks) {
  if (!has_fired_ && !options_.conditions().empty())
    remarks.note("no trigger fired; the trace has what was recorded last");
}

std::string TriggerRule::purpose() const {
  std::vector<std::string> texts;
  for (const TriggerCondition& condition : options_.conditions()) texts.push_back(condition.text);
  return texts.empty() ? "" : fmt::format(", and waiting for {}", fmt::join(texts, " or "));
}

}  // namespace pvanalyze
