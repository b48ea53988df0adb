// Incoming requests. Three layers of ASP.NET Core tell of each, and a trace may have any of them:
//
//   the host's start, the listener's start, Kestrel's start ... Kestrel's stop, the listener's end, the
//   host's stop
//
// The host's pair goes by the activity id, and the others have tokens. Only the listener tells the status and
// the route values. The last two events come on one thread, and Kestrel's stop mostly does too.
#include <algorithm>
#include <utility>

#include "followers.h"
#include "pvanalyze/analysis/requests/endpoint_names.h"
#include "pvanalyze/analysis/requests/request_names.h"
#include "start_texts.h"

namespace pvanalyze {
namespace {

class RequestFollower final : public ActivityFollower {
 public:
  RequestFollower(Dispatcher& events, ActivityLedger& ledger)
      : ledger_(ledger), starts_(ledger, ActivityKind::request) {
    follow_host(events);
    follow_kestrel(events);
    follow_listener(events);
    follow_routing_log(events);
  }

  void add_to(ActivityEvidence& evidence) const override {
    evidence.stray_stops = evidence.has_ids ? stops_without_id_ : 0;
    evidence.began_before =
        std::max({lone_host_stops_, lone_kestrel_stops_, evidence.has_ids ? lone_outcomes_ : 0});
  }

 private:
  void follow_host(Dispatcher& events) {
    events.on<TextOf<libraries::HostRequestStart>>(
        [this](const Event& event, const auto& request) {
          describe(*starts_.start(event, EventPair::host_request), *request.text);
        },
        all_with_ids);
    events.on<libraries::HostRequestStop>(
        [this](const Event& event, const libraries::HostRequestStop& /*stop*/) { stop_in_host(event); },
        all_with_ids);
    events.on<libraries::HostUnhandledException>(
        [this](const Event& event, const libraries::HostUnhandledException& /*exception*/) {
          if (OpenActivity* const request = ending_request(event, {})) request->activity.threw = true;
        },
        all_with_ids);
  }

  void follow_kestrel(Dispatcher& events) {
    events.on<libraries::KestrelRequestStart>(
        [this](const Event& event, const libraries::KestrelRequestStart& start) {
          const Token token(event.process, EventPair::kestrel_request, start.request_id.bytes);
          OpenActivity& request = *starts_.start(event, EventPair::kestrel_request, token);
          if (request.activity.path.empty())
            describe(request, request_text(start.method.str(), start.path.str()));
        },
        all_with_ids);
    events.on<libraries::KestrelRequestStop>(
        [this](const Event& event, const libraries::KestrelRequestStop& stop) {
          const OpenActivityPtr request =
              ledger_.open().with_token({event.process, EventPair::kestrel_request, stop.request_id.bytes});
          set_ending(event, request);
          if (!request) {
            ++lone_kestrel_stops_;
          } else if (is_ended_by_host(*request)) {
            request->answered_ms = event.time_ms;
          } else {
            ledger_.end(request, event);
          }
        },
        all_with_ids);
  }

  void follow_listener(Dispatcher& events) {
    using Role = libraries::DiagnosticEvent::Role;
    events.on<libraries::DiagnosticEvent>(
        [this](const Event& event, const libraries::DiagnosticEvent& told) {
          if (!told.source.equals(aspnet_source)) return;
          note_seen(event);
          if (told.role == Role::span_end) return;
          const bool threw = told.name.equals("Microsoft.AspNetCore.Hosting.UnhandledException");
          if (threw || told.name.equals("Microsoft.AspNetCore.Hosting.EndRequest") ||
              told.name.equals("Microsoft.AspNetCore.Hosting.HttpRequestIn.Stop")) {
            add_outcome(event, told, threw);
          } else if (told.role == Role::start && told.argument("Path")) {
            const std::optional<Token> token =
                token_in(event, told, EventPair::listener_request, "ActivityId");
            OpenActivity& request = *starts_.start(event, EventPair::listener_request, token);
            if (request.activity.path.empty())
              describe(request, request_text(told.argument("Method").value_or(""), *told.argument("Path")));
          }
        },
        all_with_ids);
  }

  void follow_routing_log(Dispatcher& events) {
    events.on<libraries::LogMessage>(
        [this](const Event& event, const libraries::LogMessage& log) {
          note_seen(event);
          if (!log.name || !log.name->equals("ExecutingEndpoint")) return;
          // An error handler may execute a second endpoint.
          OpenActivity* const request = request_around(event);
          if (request == nullptr || request->activity.attributes.find(route_attribute)) return;
          if (const std::optional<std::string> route = route_from_log(log.message.str()))
            request->activity.attributes.set(route_attribute, *route);
        },
        all_with_ids);
  }

  void stop_in_host(const Event& event) {
    OpenActivityPtr request = ending_in_host(event, {});
    // The end of a logging scope can take the request's id away just before its stop.
    const OpenActivityPtr latest = std::exchange(latest_seen_[event.thread_key()], nullptr);
    if (!request && latest && latest->is_open() && is_ended_by_host(*latest)) request = latest;
    if (request) return ledger_.stop(request, event);
    ++(event.context->activity.is_zero() ? stops_without_id_ : lone_host_stops_);
  }

  void note_seen(const Event& event) {
    const OpenActivity* const request = request_around(event);
    latest_seen_[event.thread_key()] = request == nullptr ? nullptr : ledger_.open().all()[request->slot];
  }

  static void describe(OpenActivity& request, const StartText& text) {
    request.activity.path = text.path;
    request.activity.attributes.set(method_attribute, text.method);
  }

  static bool is_ended_by_host(const OpenActivity& request) {
    return request.pair == EventPair::host_request && !request.activity.id.is_zero();
  }

  void add_outcome(const Event& event, const libraries::DiagnosticEvent& told, bool threw) {
    std::optional<std::string> path = told.argument("Path");
    if (path) make_plain(*path);
    const std::optional<Token> token = token_in(event, told, EventPair::listener_request, "ActivityId");
    OpenActivityPtr own = token ? ledger_.open().with_token(*token) : nullptr;
    if (!own) own = ledger_.guess_stopped(event, EventPair::listener_request);
    OpenActivity* const request = own ? own.get() : ending_request(event, path);
    if (request == nullptr) {
      ++lone_outcomes_;
      return;
    }
    Activity& activity = request->activity;
    if (const std::optional<int> status = told.http_status()) activity.status = status;
    activity.threw = activity.threw || threw;
    if (const std::optional<std::string> values = told.argument("Route")) add_route_values(activity, *values);
    if (own && !is_ended_by_host(*own)) ledger_.stop(own, event);
  }

  OpenActivity* request_around(const Event& event) const {
    return enclosing(ledger_.open().nearest(event.process, event.context->activity).get(),
                     ActivityKind::request);
  }

  // The request of one of the last events. It may have ended already.
  OpenActivity* ending_request(const Event& event, const std::optional<std::string>& path) {
    if (const OpenActivityPtr request = ending_in_host(event, path)) return request.get();
    if (OpenActivity* const request = request_around(event)) return request;
    OpenActivity* const answered = ending_[event.thread_key()].get();
    const bool fits = answered != nullptr && answered->state == OpenActivity::State::ended &&
                      !answered->activity.status &&
                      path.value_or(answered->activity.path) == answered->activity.path;
    return fits ? answered : nullptr;
  }

  // Of the host's requests with the event's id, the one that the event ends.
  OpenActivityPtr ending_in_host(const Event& event, const std::optional<std::string>& path) {
    OpenActivityPtr first = ledger_.first_with_id(event, EventPair::host_request);
    if (!first || !first->activity.shares_id) return first;
    std::vector<OpenActivityPtr> fitting;
    for (const OpenActivityPtr& request : ledger_.open().with_id(event.process, event.context->activity)) {
      if (request->pair != EventPair::host_request || (path && request->activity.path != *path)) continue;
      if (request == ending_[event.thread_key()]) return request;
      fitting.push_back(request);
    }
    const auto is_answered = [](const OpenActivityPtr& request) { return request->answered_ms.has_value(); };
    if (fitting.empty() || (!path && std::none_of(fitting.begin(), fitting.end(), is_answered)))
      return ledger_.guess_stopped(event, EventPair::host_request);
    first = *std::min_element(fitting.begin(), fitting.end(), [](const auto& a, const auto& b) {
      return a->answered_ms.value_or(forever_ms) < b->answered_ms.value_or(forever_ms);
    });
    if (!first->answered_ms && fitting.size() > 1) {
      for (const OpenActivityPtr& request : fitting) request->activity.has_borrowed_end = true;
    }
    set_ending(event, first);
    return first;
  }

  // The one before it on that thread can learn nothing more.
  void set_ending(const Event& event, const OpenActivityPtr& request) {
    const OpenActivityPtr before = std::exchange(ending_[event.thread_key()], request);
    if (before && before != request && !before->is_open()) ledger_.report(before);
  }

  ActivityLedger& ledger_;
  LayeredStarts starts_;
  HashMap<ThreadKey, OpenActivityPtr> ending_;       // the request that the thread's next events are about
  HashMap<ThreadKey, OpenActivityPtr> latest_seen_;  // that of its latest log message or diagnostic event
  uint64_t stops_without_id_ = 0;
  // The ends without a start, as each layer tells them.
  uint64_t lone_host_stops_ = 0;
  uint64_t lone_kestrel_stops_ = 0;
  uint64_t lone_outcomes_ = 0;
};

}  // namespace

std::unique_ptr<ActivityFollower> follow_requests(Dispatcher& events, ActivityLedger& ledger) {
  return std::make_unique<RequestFollower>(events, ledger);
}

}  // namespace pvanalyze
