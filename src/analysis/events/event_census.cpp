#include "pvanalyze/analysis/events/event_census.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/base/ranking.h"

namespace pvanalyze {

size_t NameTally::slot_for(const EventType& type, const clr::Description& description) {
  const size_t slot = slots_.intern(type.provider + '\0' + description.name);
  if (slot == rows_.size()) rows_.push_back({type.provider, description.name, 0});
  return slot;
}

std::vector<EventCount> NameTally::by_name() const {
  std::vector<EventCount> rows;
  rows.reserve(order_.size());
  for (const size_t slot : order_) rows.push_back(rows_[slot]);
  rank_by(rows, &EventCount::count);
  return rows;
}

std::vector<EventCount> NameTally::by_provider() const {
  OrderedMap<std::string, uint64_t> counts;
  for (const size_t slot : order_) counts[rows_[slot].provider] += rows_[slot].count;
  std::vector<EventCount> rows;
  for (const auto& [provider, count] : counts) rows.push_back({provider, {}, count});
  rank_by(rows, &EventCount::count);
  return rows;
}

EventCensus::EventCensus(Dispatcher& events, NameTest wanted, Scope scope)
    : wanted_(std::move(wanted)), scope_(scope) {
  events.subscribe([this](const EventType& type) { return subscription_for(type); });
}

void EventCensus::count_over_time(Dispatcher& events, const Clock& clock, Buckets buckets) {
  buckets_ = buckets;
  by_bucket_.resize(buckets.count);
  for (uint32_t bucket = 1; bucket < buckets.count; ++bucket) {
    events.add_count_border(
        clock.first_tick_where([&](double time_ms) { return buckets.of(time_ms) >= bucket; }));
  }
}

std::optional<Dispatcher::Subscription> EventCensus::subscription_for(const EventType& type) {
  clr::Describer describer(type);
  std::vector<std::optional<size_t>> slots;
  for (const clr::Description& description : describer.descriptions()) {
    slots.emplace_back();
    if (!wanted_ || wanted_(type, description)) slots.back() = names_.slot_for(type, description);
  }
  if (std::none_of(slots.begin(), slots.end(), [](auto slot) { return slot.has_value(); }))
    return std::nullopt;

  const Interest interest{describer.depends_on_payload() ? Delivery::each : Delivery::counted, scope_};
  Kind& kind = kinds_.emplace_back(Kind{std::move(describer), std::move(slots)});
  kind.was_seen.resize(kind.slots.size());
  // Where others want each event, so does this get each. It should then cost next to nothing.
  const auto handler = [this, &kind](const Event& event) {
    if (kind.only_slot && event.process == last_process_) [[likely]] {
      add(event, *kind.only_slot);
    } else {
      look_and_add(event, kind);
    }
  };
  return Dispatcher::Subscription{handler, interest};
}

void EventCensus::look_and_add(const Event& event, Kind& kind) {
  last_process_ = event.process;
  if (event.process != no_process) processes_.intern(event.process);
  const auto look = kind.describer.look(event.payload);
  if (!look || !kind.slots[look->description]) return;
  if (total_ == 0) first_ms_ = event.time_ms;
  add(event, *kind.slots[look->description]);
  if (kind.was_seen[look->description]) return;
  kind.was_seen[look->description] = true;
  seen_.emplace_back(event.type, kind.describer.descriptions()[look->description]);
  if (!kind.describer.depends_on_payload()) kind.only_slot = kind.slots[look->description];
}

std::vector<ProcessId> EventCensus::processes() const {
  return {processes_.keys().begin(), processes_.keys().end()};
}

bool EventCensus::has_seen(const NameTest& test) const {
  return std::any_of(seen_.begin(), seen_.end(),
                     [&](const auto& seen) { return test(*seen.first, seen.second); });
}

}  // namespace pvanalyze
