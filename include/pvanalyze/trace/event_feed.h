// A source's side of the dispatcher: it defines event types, learns who wants them, and hands over events.
// It is a mere view, cheap to copy, and must not outlive its dispatcher.
#pragma once

#include <utility>
#include <vector>

#include "pvanalyze/trace/dispatcher.h"

namespace pvanalyze {

// Who gets an event. A source that knows no better leaves it to `dispatch` to serve both.
enum class Audience : uint8_t {
  counting,  // those who have asked for Delivery::counted
  single,    // those who want each event
};

class EventFeed {
 public:
  explicit EventFeed(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

  // Before the first type is defined.
  void set_traits(const SourceTraits& traits) const { dispatcher_.traits_ = traits; }

  const EventType& define(EventType type) const;

  Interest interest(const EventType& type) const { return dispatcher_.routes_[type.index].interest; }
  bool has(Audience audience, const EventType& type) const {
    return !subscriptions_of(audience, type).empty();
  }

  // The ticks at which a count must begin anew, in order.
  std::vector<Ticks> count_borders(const Clock& clock) const;

  const Window& window() const { return dispatcher_.window_; }
  const SourceTraits& traits() const { return dispatcher_.traits_; }
  StackTable& stacks() const { return dispatcher_.stacks_; }
  bool stopped() const { return dispatcher_.stopped_; }
  uint64_t short_payloads() const { return dispatcher_.short_payloads_; }

  void dispatch(const Event& event) const {
    if (stopped()) return;
    if (has(Audience::counting, *event.type)) dispatch_to(Audience::counting, event);
    if (has(Audience::single, *event.type)) dispatch_to(Audience::single, event);
  }

  // This does not ask whether the pass was stopped.
  void dispatch_to(Audience audience, const Event& event) const {
    const bool is_kept = dispatcher_.keeps(event.process);
    const bool inside = window().contains(event.time_ms);
    for (const auto& [handler, interest] : subscriptions_of(audience, *event.type)) {
      if ((inside || interest.scope == Scope::whole_trace) && (is_kept || interest.all_processes))
        handler(event);
    }
    if (std::exchange(dispatcher_.has_short_payload_now_, false)) ++dispatcher_.short_payloads_;
  }

 private:
  const std::vector<Dispatcher::Subscription>& subscriptions_of(Audience audience,
                                                                const EventType& type) const {
    const Dispatcher::Route& route = dispatcher_.routes_[type.index];
    return audience == Audience::counting ? route.counting : route.single;
  }

  Dispatcher& dispatcher_;
};

}  // namespace pvanalyze
