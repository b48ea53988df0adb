// Carries the events of one pass to the analyzers that subscribed to them.
//
// Subscribers are asked once for each event type, never for each event. The source learns from that which
// events nobody wants, and drops them as it decodes their headers.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <future>
#include <optional>
#include <set>
#include <vector>

#include "pvanalyze/trace/event.h"
#include "pvanalyze/trace/kept_bytes.h"
#include "pvanalyze/trace/remarks.h"
#include "pvanalyze/trace/source_traits.h"
#include "pvanalyze/trace/stack_table.h"

namespace pvanalyze {

// Each level includes the ones before it.
enum class Delivery : uint8_t {
  none,
  // One event may stand for `count` of its type and process that lie close together. It is the earliest.
  counted,
  each,
  with_stack,
};

enum class Scope : uint8_t {
  window,       // the events in the dispatcher's window; the source may then skip the rest of the trace
  whole_trace,  // for analyses whose answer depends on what came before or after
};

struct Interest {
  Delivery delivery = Delivery::none;
  Scope scope = Scope::window;
  bool context = false;        // whether Event::context is wanted: the activity ids and the processor
  bool all_processes = false;  // also the events of those that the user has not chosen
};

// Who gets an event. A source that knows no better leaves it to `dispatch` to serve all three.
enum class Audience : uint8_t {
  counting,  // those who have asked for Delivery::counted
  single,    // those who want each event
  aside,     // the same, but they may be served on another thread: see `subscribe_aside`
};

class Dispatcher {
 public:
  using Handler = std::function<void(const Event&)>;

  struct Subscription {
    Handler handler;
    Interest interest{Delivery::each};
  };

  using Subscriber = std::function<std::optional<Subscription>(const EventType&)>;

  explicit Dispatcher(Window window = {}) : window_(window) {}
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;

  // For analyzers, before the pass.

  void subscribe(Subscriber subscriber) {
    subscribers_.push_back({std::move(subscriber), is_subscribing_aside_});
  }

  // Calls `handler(event, view)` for the events that View stands for. `View::reader_for(type)` gives nothing
  // for other types, and else a function that fills a View from a payload, or fails if that is too short.
  template <class View, class Function>
  void on(Function handler, Interest interest = {Delivery::each}) {
    ShortPayloads& short_payloads = is_subscribing_aside_ ? short_payloads_aside_ : short_payloads_;
    subscribe([&short_payloads, handler, interest](const EventType& type) -> std::optional<Subscription> {
      auto reader = View::reader_for(type);
      if (!reader) return std::nullopt;
      auto decode = [&short_payloads, handler, read = std::move(*reader)](const Event& event) mutable {
        View view{};
        if (read(event.payload, view)) {
          handler(event, view);
        } else {
          short_payloads.has_one_now = true;
        }
      };
      return Subscription{std::move(decode), interest};
    });
  }

  // The analyzers that `make_analyzers` makes may get their events on a thread of their own, a little later.
  // So until the pass is over they must share nothing with the others, and ask the dispatcher for nothing.
  // They get no stacks.
  void subscribe_aside(const std::function<void()>& make_analyzers);

  // No counted event will stand for events on both sides of a border: the tick at which a new stretch
  // begins. The window's ends are borders without being asked for.
  void add_count_border(Ticks ticks) { count_borders_.push_back(ticks); }

  void keep_only(std::set<ProcessId> processes) { processes_ = std::move(processes); }

  // Whether analyzers may start threads of their own: see `launch_policy`.
  void allow_threads(bool may_use_threads) { may_use_threads_ = may_use_threads; }

  // For analyzers, during and after the pass.

  bool keeps(ProcessId process) const { return !processes_ || processes_->contains(process); }
  void stop() { stopped_ = true; }
  void note_short_payload() { short_payloads_.has_one_now = true; }
  KeptBytes& kept_bytes() { return kept_bytes_; }
  Remarks& remarks() { return remarks_; }
  const Window& window() const { return window_; }
  const StackTable& stacks() const { return stacks_; }
  const SourceTraits& traits() const { return traits_; }

  // For std::async. Where no thread is allowed or can be started, the work waits until its result is needed.
  std::launch launch_policy() const {
    return may_use_threads_ ? std::launch::async | std::launch::deferred : std::launch::deferred;
  }

  // For event sources.

  void set_traits(const SourceTraits& traits) { traits_ = traits; }  // before the first type is defined
  const EventType& define(EventType type);
  Interest interest(const EventType& type) const { return routes_[type.index].interest; }
  bool has(Audience audience, const EventType& type) const {
    return !subscriptions_of(audience, type).empty();
  }
  std::vector<Ticks> count_borders(const Clock& clock) const;
  StackTable& stacks() { return stacks_; }
  bool stopped() const { return stopped_; }
  uint64_t short_payloads() const { return short_payloads_.count + short_payloads_aside_.count; }

  void dispatch(const Event& event) {
    if (stopped_) return;
    if (has(Audience::counting, *event.type)) dispatch_to(Audience::counting, event);
    if (has(Audience::single, *event.type)) dispatch_to(Audience::single, event);
    if (has(Audience::aside, *event.type)) dispatch_to(Audience::aside, event);
  }

  // This does not ask whether the pass was stopped. One other thread may call it for Audience::aside, but not
  // while a type is defined.
  void dispatch_to(Audience audience, const Event& event) {
    const bool is_kept = keeps(event.process);
    const bool inside = window_.contains(event.time_ms);
    for (const auto& [handler, interest] : subscriptions_of(audience, *event.type)) {
      if ((inside || interest.scope == Scope::whole_trace) && (is_kept || interest.all_processes))
        handler(event);
    }
    ShortPayloads& short_payloads = audience == Audience::aside ? short_payloads_aside_ : short_payloads_;
    if (short_payloads.has_one_now) short_payloads = {short_payloads.count + 1};
  }

 private:
  struct Member {
    Subscriber subscriber;
    bool is_aside = false;
  };

  struct Route {
    Interest interest;
    std::array<std::vector<Subscription>, 3> subscriptions;  // by audience
  };

  // Counts the events whose payload was too short for someone.
  struct ShortPayloads {
    uint64_t count = 0;
    bool has_one_now = false;
  };

  const std::vector<Subscription>& subscriptions_of(Audience audience, const EventType& type) const {
    return routes_[type.index].subscriptions[index_of(audience)];
  }

  ShortPayloads short_payloads_;
  ShortPayloads short_payloads_aside_;  // apart, since another thread may write to it
  Window window_;
  SourceTraits traits_;
  std::optional<std::set<ProcessId>> processes_;
  std::vector<Route> routes_;  // by type index
  std::vector<Member> subscribers_;
  std::vector<Ticks> count_borders_;
  std::deque<EventType> types_;
  StackTable stacks_;
  KeptBytes kept_bytes_;
  Remarks remarks_;
  bool may_use_threads_ = false;
  bool is_subscribing_aside_ = false;
  bool stopped_ = false;
};

}  // namespace pvanalyze
