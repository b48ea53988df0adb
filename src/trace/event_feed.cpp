#include "pvanalyze/trace/event_feed.h"

#include <algorithm>

#include "pvanalyze/base/limits.h"

namespace pvanalyze {

const EventType& EventFeed::define(EventType type) const {
  std::deque<EventType>& types = dispatcher_.types_;
  if (types.size() == limits::event_types) limits::refuse("the number of event types", limits::event_types);
  type.index = static_cast<uint32_t>(types.size());
  const EventType& defined = types.emplace_back(std::move(type));

  Dispatcher::Route route;
  for (const Dispatcher::Subscriber& subscriber : dispatcher_.subscribers_) {
    std::optional<Dispatcher::Subscription> subscription = subscriber(defined);
    if (!subscription || subscription->interest.delivery == Delivery::none) continue;
    route.interest.delivery = std::max(route.interest.delivery, subscription->interest.delivery);
    route.interest.scope = std::max(route.interest.scope, subscription->interest.scope);
    route.interest.context = route.interest.context || subscription->interest.context;
    const bool only_counts = subscription->interest.delivery == Delivery::counted;
    (only_counts ? route.counting : route.single).push_back(std::move(*subscription));
  }
  dispatcher_.routes_.push_back(std::move(route));
  return defined;
}

std::vector<Ticks> EventFeed::count_borders(const Clock& clock) const {
  std::vector<Ticks> borders = dispatcher_.count_borders_;
  borders.push_back(clock.first_tick_where([this](double time_ms) { return time_ms >= window().from_ms; }));
  borders.push_back(clock.first_tick_where([this](double time_ms) { return time_ms > window().to_ms; }));
  std::sort(borders.begin(), borders.end());
  return borders;
}

}  // namespace pvanalyze
