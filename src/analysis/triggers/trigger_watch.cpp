#include "pvanalyze/analysis/triggers/trigger_watch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "pvanalyze/analysis/counters/counters.h"
#include "pvanalyze/analysis/events/event_search.h"
#include "pvanalyze/analysis/gc/gc_tracker.h"
#include "pvanalyze/analysis/requests/activity_tracker.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/schema/clr/thread_events.h"
#include "pvanalyze/schema/collector/usage_events.h"
#include "pvanalyze/schema/libraries/counter_events.h"
#include "pvanalyze/trace/value_text.h"

namespace pvanalyze {

class TriggerWatch::Rule : Analyzer {
 public:
  Rule(TriggerCondition condition, Listener listener)
      : condition_(std::move(condition)), listener_(std::move(listener)) {}
  virtual ~Rule() = default;

  virtual void advance_to(double /*time_ms*/) {}

 protected:
  const TriggerCondition& condition() const { return condition_; }

  void fire(double since_ms, double time_ms, std::optional<double> value, std::string description) const {
    listener_({condition_.text, time_ms, since_ms, value, std::move(description)});
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    throw InputError(fmt::format("'{}' can never fire: {}", condition_.text, reason));
  }

 private:
  TriggerCondition condition_;
  Listener listener_;
};

namespace {

// A level fires once each time that it has been beyond its limit for three readings in a row.
class Streak {
 public:
  // When the streak began, if this reading completes it.
  std::optional<double> add(bool is_beyond, double time_ms) {
    constexpr uint64_t readings_needed = 3;
    length_ = is_beyond ? length_ + 1 : 0;
    if (!is_beyond) since_ms_ = time_ms;
    return length_ == readings_needed ? std::optional(since_ms_) : std::nullopt;
  }

 private:
  uint64_t length_ = 0;
  double since_ms_ = 0;
};

class GcTrigger final : public TriggerWatch::Rule {
 public:
  GcTrigger(Dispatcher& events, const TriggerCondition& condition, const TriggerWatch::Listener& listener)
      : Rule(condition, listener), tracker_(events, [this](const TrackedGc& tracked) { judge(tracked.gc); }) {
    GcTracker::subscribe(events, [this](const Event& event, const auto& view) { tracker_.on(event, view); });
  }

 private:
  void judge(const Gc& gc) {
    const auto length_ms = [](const Pause& pause) { return pause.end_ms - pause.start_ms; };
    Pause longest{gc.start_ms, gc.start_ms};
    for (const Pause& pause : gc.pauses) {
      if (length_ms(pause) > length_ms(longest)) longest = pause;
    }
    const auto fire_with = [&](double value, const std::string& what) {
      fire(longest.start_ms, longest.end_ms, value,
           fmt::format("GC {}, of gen{}, {}", gc.number, gc.generation, what));
    };
    if (condition().kind == TriggerCondition::Kind::gc_heap) {
      const std::optional<double> size = gc.size_after();
      const bool was_large = size && std::exchange(is_heap_large_, condition().is_passed_by(*size));
      if (size && is_heap_large_ && !was_large) fire_with(*size, "left a heap of " + decimal_size(*size));
    } else if (condition().kind == TriggerCondition::Kind::gen2
                   ? gc.generation == 2 && gc.type != clr::GcType::background
                   : condition().is_passed_by(length_ms(longest))) {
      fire_with(length_ms(longest), "paused the process for " + fixed(length_ms(longest), 1, " ms"));
    }
  }

  GcTracker tracker_;
  bool is_heap_large_ = false;
};

class RequestTrigger final : public TriggerWatch::Rule {
 public:
  RequestTrigger(Dispatcher& events, const TriggerCondition& condition,
                 const TriggerWatch::Listener& listener)
      : Rule(condition, listener),
        tracker_(events, {.other_activities = false}, [this](const Activity& ended) {
          if (ended.kind != ActivityKind::request) return;
          if (ended.duration_ms) judge(ended, ended.start_ms + *ended.duration_ms);
          late_starts_ms_.erase(ended.start_ms);
        }) {}

  void advance_to(double time_ms) override {
    constexpr double interval_ms = 100;
    if (time_ms < judged_until_ms_ + interval_ms) return;
    tracker_.for_each_open_request([&](const Activity& open) { judge(open, time_ms); });
    judged_until_ms_ = time_ms;
  }

 private:
  void judge(const Activity& request, double running_until_ms) {
    const double age_ms = running_until_ms - request.start_ms;
    if (age_ms <= condition().limit || !late_starts_ms_.insert(request.start_ms).second) return;
    fire(request.start_ms, running_until_ms, age_ms,
         fmt::format("{} had run for {:.0f} ms", request.name, age_ms));
  }

  ActivityTracker tracker_;
  std::set<double> late_starts_ms_;  // of the requests under way that have fired
  double judged_until_ms_ = 0;
};

class ExceptionTrigger final : public TriggerWatch::Rule {
 public:
  ExceptionTrigger(Dispatcher& events, const TriggerCondition& condition,
                   const TriggerWatch::Listener& listener)
      : Rule(condition, listener) {
    events.on<clr::ExceptionThrown>([this](const Event& event, const clr::ExceptionThrown& thrown) {
      if (thrown.is_marked_as_rethrown()) return;
      const std::string text = fmt::format("{}: {}", thrown.type.str(), thrown.message.str());
      if (contains_ignoring_case(text, this->condition().name))
        fire(event.time_ms, event.time_ms, std::nullopt, fmt::format("{:.300}", text));
    });
  }
};

class UsageTrigger final : public TriggerWatch::Rule {
 public:
  UsageTrigger(Dispatcher& events, const TriggerCondition& condition, const TriggerWatch::Listener& listener)
      : Rule(condition, listener) {
    events.on<collector::ProcessUsage>([this](const Event& event, const collector::ProcessUsage& usage) {
      if (this->condition().kind == TriggerCondition::Kind::cpu) return judge_cpu(event.time_ms, usage);
      const auto bytes = static_cast<double>(usage.resident_bytes);
      judge(event.time_ms, bytes, fmt::format("the process had {} in memory", decimal_size(bytes)));
    });
  }

 private:
  void judge_cpu(double time_ms, const collector::ProcessUsage& usage) {
    const double cpu_ms = static_cast<double>(usage.cpu_ns) / 1e6;
    if (previous_ms_ && time_ms > *previous_ms_) {
      const double percent = percent_of(cpu_ms - previous_cpu_ms_, time_ms - *previous_ms_);
      judge(time_ms, percent, fmt::format("the process used {:.0f}% of a core", percent));
    }
    previous_ms_ = time_ms;
    previous_cpu_ms_ = cpu_ms;
  }

  void judge(double time_ms, double value, const std::string& description) {
    if (const std::optional<double> since_ms = streak_.add(condition().is_passed_by(value), time_ms))
      fire(*since_ms, time_ms, value, description);
  }

  Streak streak_;
  std::optional<double> previous_ms_;
  double previous_cpu_ms_ = 0;
};

// What a counter counted in the interval, the level of what has one, or the mean of what was measured.
std::optional<double> shown_value_of(const libraries::CounterValue& reading) {
  if (reading.kind == CounterKind::counter && !is_level_in_disguise(reading.name)) return reading.change;
  if (reading.sum && reading.count > 0.0) return *reading.sum / *reading.count;
  return reading.level ? reading.level : reading.p50;
}

// Each series of the counter is judged alone.
class CounterTrigger final : public TriggerWatch::Rule {
 public:
  CounterTrigger(Dispatcher& events, const TriggerCondition& condition,
                 const TriggerWatch::Listener& listener)
      : Rule(condition, listener) {
    events.on<libraries::InstrumentAnnounced>(
        [this](const Event&, const libraries::InstrumentAnnounced& instrument) {
          meet(instrument.meter.str(), instrument.name.str());
        });
    events.on<libraries::CounterValue>([this](const Event& event, const libraries::CounterValue& value) {
      if (meet(value.meter.empty() ? event.type->provider : value.meter, value.name))
        judge(event.time_ms, value);
    });
  }

  void advance_to(double time_ms) override {
    constexpr double time_to_report_ms = 4000;
    if (has_met_it_) return;
    // A source that was named may be made later, and its counters with it.
    if (!condition().source.empty() && other_names_.empty()) waits_since_ms_ = time_ms;
    if (time_ms - waits_since_ms_ < time_to_report_ms) return;
    const std::vector<std::string> names(other_names_.begin(), other_names_.end());
    const std::string_view likely = closest_match(condition().name, names);
    if (!likely.empty()) refuse(fmt::format("the process has no such counter; did you mean {}?", likely));
    refuse(
        "the process has no such counter. 'pvanalyze counters' lists those of a recording with --profile "
        "counters; "
        "write counter:SOURCE/NAME for one whose meter or EventSource comes later");
  }

 private:
  // Whether it is the one that is wanted.
  bool meet(const std::string& source, const std::string& name) {
    if (!condition().source.empty() && !equals_ignoring_case(source, condition().source)) return false;
    const bool is_wanted = equals_ignoring_case(name, condition().name);
    has_met_it_ = has_met_it_ || is_wanted;
    if (!has_met_it_) other_names_.insert(name);
    return is_wanted;
  }

  void judge(double time_ms, const libraries::CounterValue& reading) {
    constexpr size_t most_series = 10'000;
    const std::optional<double> value = shown_value_of(reading);
    if (!value) return;
    if (streaks_.size() > most_series) streaks_.clear();
    Streak& streak = streaks_[{reading.instrument_id.value_or(0), reading.tags}];
    if (const std::optional<double> since_ms = streak.add(condition().is_passed_by(*value), time_ms)) {
      fire(*since_ms, time_ms, value,
           fmt::format("{}{} was {:g}", reading.name, reading.tags.empty() ? "" : " for " + reading.tags,
                       *value));
    }
  }

  std::map<std::pair<double, std::string>, Streak> streaks_;
  std::set<std::string> other_names_;
  double waits_since_ms_ = 0;
  bool has_met_it_ = false;
};

class EventTrigger final : public TriggerWatch::Rule {
 public:
  EventTrigger(Dispatcher& events, const TriggerCondition& condition, const TriggerWatch::Listener& listener)
      : Rule(condition, listener),
        search_(events, {.type = condition.name, .provider = condition.source}, Delivery::each,
                [this](const FoundEvent& found) { judge(found); }) {}

 private:
  // The search also finds events that have the names as a part of theirs.
  void judge(const FoundEvent& found) const {
    const std::string& name = condition().name;
    if (!equals_ignoring_case(found.event.type->provider, condition().source)) return;
    if (!name.empty() && !is_event_name(found.description.name, name) &&
        !is_event_name(found.description.symbol, name))
      return;
    for (const auto& [field, wanted] : condition().fields) {
      const Value* const value = found.fields().find(field);
      if (value == nullptr) refuse_missing_field(found, field);
      if (value_text(*value, ValueStyle::dotnet) != wanted) return;
    }
    std::string fields;
    found.append_all_fields(fields);
    fire(found.event.time_ms, found.event.time_ms, std::nullopt,
         fmt::format("{}{}{:.300}", found.description.name, fields.empty() ? "" : ": ", fields));
  }

  [[noreturn]] void refuse_missing_field(const FoundEvent& found, std::string_view field) const {
    std::vector<std::string_view> names;
    for (const Value& value : found.fields()) names.emplace_back(value.field->name);
    refuse(fmt::format("the event has no field '{}', only [{}]", field, fmt::join(names, ", ")));
  }

  EventSearch search_;
};

std::unique_ptr<TriggerWatch::Rule> rule_for(Dispatcher& events, const TriggerCondition& condition,
                                             const TriggerWatch::Listener& listener) {
  using Kind = TriggerCondition::Kind;
  switch (condition.kind) {
    case Kind::gc_pause:
    case Kind::gen2:
    case Kind::gc_heap: return std::make_unique<GcTrigger>(events, condition, listener);
    case Kind::request: return std::make_unique<RequestTrigger>(events, condition, listener);
    case Kind::exception: return std::make_unique<ExceptionTrigger>(events, condition, listener);
    case Kind::cpu:
    case Kind::memory: return std::make_unique<UsageTrigger>(events, condition, listener);
    case Kind::counter: return std::make_unique<CounterTrigger>(events, condition, listener);
    case Kind::event: break;
  }
  return std::make_unique<EventTrigger>(events, condition, listener);
}

}  // namespace

TriggerWatch::TriggerWatch(Dispatcher& events, const std::vector<TriggerCondition>& conditions,
                           const Listener& listener) {
  for (const TriggerCondition& condition : conditions)
    rules_.push_back(rule_for(events, condition, listener));
}

TriggerWatch::~TriggerWatch() = default;

void TriggerWatch::advance_to(double time_ms) {
  for (const std::unique_ptr<Rule>& rule : rules_) rule->advance_to(time_ms);
}

}  // namespace pvanalyze
