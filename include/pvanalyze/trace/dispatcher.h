// Carries the events of one pass to the analyzers that subscribed to them.
//
// Subscribers are asked once for each event type, never for each event. The source learns from that which
// events nobody wants, and drops them as it decodes their headers. Its side of the dispatcher is `EventFeed`.
// All handlers run on the thread that reads the trace.
#pragma once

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

  // Before the pass.

  void subscribe(Subscriber subscriber) { subscribers_.push_back(std::move(subscriber)); }

  // Calls `handler(event, view)` for the events that View stands for. `View::reader_for(type)` gives nothing
  // for other types, and else a function that fills a View from a payload, or fails if that is too short.
  template <class View, class Function>
  void on(Function handler, Interest interest = {Delivery::each}) {
    subscribe([this, handler, interest](const EventType& type) -> std::optional<Subscription> {
      auto reader = View::reader_for(type);
      if (!reader) return std::nullopt;
      auto decode = [this, handler, read = std::move(*reader)](const Event& event) mutable {
        View view{};
        if (read(event.payload, view)) {
          handler(event, view);
        } else {
          note_short_payload();
        }
      };
      return Subscription{std::move(decode), interest};
    });
  }

  // No counted event will stand for events on both sides of a border: the tick at which a new stretch
  // begins. The window's ends are borders without being asked for.
  void add_count_border(Ticks ticks) { count_borders_.push_back(ticks); }

  void keep_only(std::set<ProcessId> processes) { processes_ = std::move(processes); }

  // Whether analyzers may start threads of their own: see `launch_policy`.
  void allow_threads(bool may_use_threads) { may_use_threads_ = may_use_threads; }

  // During and after the pass.

  bool keeps(ProcessId process) const { return !processes_ || processes_->contains(process); }
  void stop() { stopped_ = true; }
  void note_short_payload() { has_short_payload_now_ = true; }
  KeptBytes& kept_bytes() { return kept_bytes_; }
  Remarks& remarks() { return remarks_; }
  const Window& window() const { return window_; }
  const StackTable& stacks() const { return stacks_; }
  const SourceTraits& traits() const { return traits_; }

  // For std::async. Where no thread is allowed or can be started, the work waits until its result is needed.
  std::launch launch_policy() const {
    return may_use_threads_ ? std::launch::async | std::launch::deferred : std::launch::deferred;
  }

 private:
  friend class EventFeed;

  struct Route {
    Interest interest;  // of all its subscriptions together
    std::vector<Subscription> counting;
    std::vector<Subscription> single;
  };

  Window window_;
  SourceTraits traits_;
  std::optional<std::set<ProcessId>> processes_;
  std::vector<Route> routes_;  // by type index
  std::vector<Subscriber> subscribers_;
  std::vector<Ticks> count_borders_;
  std::deque<EventType> types_;
  StackTable stacks_;
  KeptBytes kept_bytes_;
  Remarks remarks_;
  uint64_t short_payloads_ = 0;  // events whose payload was too short for someone
  bool may_use_threads_ = false;
  bool has_short_payload_now_ = false;
  bool stopped_ = false;
};

}  // namespace pvanalyze
