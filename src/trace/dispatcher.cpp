#include "pvanalyze/trace/dispatcher.h"

#include <algorithm>

#include "pvanalyze/base/limits.h"

namespace pvanalyze {

void Dispatcher::subscribe_aside(const std::function<void()>& make_analyzers) {
  is_subscribing_aside_ = true;
  make_analyzers();
  is_subscribing_aside_ = false;
}

const EventType& Dispatcher::define(EventType type) {
  if (types_.size() == limits::event_types) limits::refuse("the number of event types", limits::event_types);
  type.index = static_cast<uint32_t>(types_.size());
  const EventType& defined = types_.emplace_back(std::move(type));

  Route route;
  for (const auto& [subscriber, is_aside] : subscribers_) {
    std::optional<Subscription> subscription = subscriber(defined);
    if (!subscription || subscription->interest.delivery == Delivery::none) continue;
    if (is_aside) subscription->interest.delivery = std::max(subscription->interest.delivery, Delivery::each);
    route.interest.delivery = std::max(route.interest.delivery, subscription->interest.delivery);
    route.interest.scope = std::max(route.interest.scope, subscription->interest.scope);
    route.interest.context = route.interest.context || subscription->interest.context;
    const bool only_counts = subscription->interest.delivery == Delivery::counted;
    const Audience audience = only_counts ? Audience::counting : Audience::single;
    route.subscriptions[index_of(is_aside ? Audience::aside : audience)].push_back(std::move(*subscription));
  }
  routes_.push_back(std::move(route));
  return defined;
}

std::vector<Ticks> Dispatcher::count_borders(const Clock& clock) const {
  std::vector<Ticks> borders = count_borders_;
  borders.push_back(clock.first_tick_where([this](double time_ms) { return time_ms >= window_.from_ms; }));
  borders.push_back(clock.first_tick_where([this](double time_ms) { return time_ms > window_.to_ms; }));
  std::sort(borders.begin(), borders.end());
  return borders;
}

}  // namespace pvanalyze
