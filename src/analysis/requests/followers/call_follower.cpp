// Outgoing calls. HttpClient's own events pair by the activity id, and its diagnostic listener's by a token.
// If spans were recorded, a call ends like this:
//
//   the HTTP span's end, HttpClient's stop ... the end of the gRPC span around it
//
// The first tells which of the calls with one id is stopping. Only the last tells whether a gRPC call failed,
// since its HTTP status is 200 in any case.
#include <algorithm>
#include <cmath>
#include <utility>

#include "followers.h"
#include "pvanalyze/schema/libraries/named_values.h"
#include "start_texts.h"

namespace pvanalyze {
namespace {

constexpr std::string_view host_attribute = "host";
constexpr std::string_view protocol_attribute = "protocol";
constexpr size_t most_called_hosts = 10'000;
constexpr size_t most_grpc_methods = 10'000;

class CallFollower final : public ActivityFollower {
 public:
  CallFollower(Dispatcher& events, ActivityLedger& ledger)
      : ledger_(ledger), starts_(ledger, ActivityKind::outgoing) {
    follow_client(events);
    follow_connections(events);
    events.on<libraries::DiagnosticEvent>(
        [this](const Event& event, const libraries::DiagnosticEvent& told) {
          if (told.role != libraries::DiagnosticEvent::Role::span_end) {
            if (told.source.equals(http_listener_source)) follow_listener(event, told);
          } else if (told.source.equals(http_span_source)) {
            end_http_span(event, told);
          } else if (told.source.equals(grpc_span_source)) {
            end_grpc_span(event, told);
          }
        },
        ledger.interest_in_callers());
  }

 private:
  struct Host {
    uint64_t open_calls = 0;
    uint64_t most_open_calls = 0;
    uint64_t connections = 0;
  };

  void follow_client(Dispatcher& events) {
    events.on<TextOf<libraries::HttpCallStart>>(
        [this](const Event& event, const auto& call) {
          begin(*starts_.start(event, EventPair::http_call), event, *call.text);
        },
        ledger_.interest_in_callers());
    events.on<libraries::HttpCallFailed>(
        [this](const Event& event, const libraries::HttpCallFailed& /*failed*/) {
          if (const OpenActivityPtr call = ending_call(event)) call->activity.threw = true;
        },
        all_with_ids);
    events.on<libraries::HttpCallStop>(
        [this](const Event& event, const libraries::HttpCallStop& stop) {
          const OpenActivityPtr call = ending_call(event);
          if (!call) return;
          if (stop.status >= first_http_status) call->activity.status = stop.status;
          if (stop.status < 0) call->activity.threw = true;
          end(call, event);
        },
        all_with_ids);
  }

  void follow_connections(Dispatcher& events) {
    events.on<libraries::HttpConnected>(
        [this](const Event& event, const libraries::HttpConnected& /*connected*/) {
          OpenActivity* const call = connecting_call(event, &Overheads::connections);
          Host* const host = call != nullptr ? host_of(*call) : nullptr;
          if (host == nullptr) return;
          ++call->activity.overheads.connections;
          if (++host->connections > host->most_open_calls) ++call->activity.overheads.surplus_connections;
        },
        all_with_ids);
    events.on<libraries::HttpCallLeftQueue>(
        [this](const Event& event, const libraries::HttpCallLeftQueue& left) {
          OpenActivity* const call = connecting_call(event, &Overheads::queued_calls);
          if (call == nullptr || !(left.waited_ms > 0)) return;
          Overheads& overheads = call->activity.overheads;
          overheads.queued_calls = 1;
          overheads.queued_ms =
              std::min(overheads.queued_ms + left.waited_ms, event.time_ms - call->activity.start_ms);
        },
        all_with_ids);
  }

  // The call around the event. Of several with its id, the first that has had no such event yet.
  OpenActivity* connecting_call(const Event& event, uint64_t Overheads::*count) const {
    for (const OpenActivityPtr& call : ledger_.open().with_id(event.process, event.context->activity)) {
      if (call->pair == EventPair::http_call && call->activity.overheads.*count == 0) return call.get();
    }
    return enclosing(ledger_.open().nearest(event.process, event.context->activity).get(),
                     ActivityKind::outgoing);
  }

  void follow_listener(const Event& event, const libraries::DiagnosticEvent& told) {
    std::optional<Token> token = token_in(event, told, EventPair::listener_call, "ActivityId");
    if (!token) token = token_in(event, told, EventPair::listener_call, "LoggingRequestId");
    if (!token) return;
    if (told.role == libraries::DiagnosticEvent::Role::start) {
      const std::optional<std::string> url = told.argument("RequestUri");
      if (!url) return;
      OpenActivity& call = *starts_.start(event, EventPair::listener_call, token);
      if (call.activity.path.empty()) begin(call, event, call_text(*url));
    } else if (const OpenActivityPtr call = ledger_.open().with_token(*token); call && call->is_open()) {
      call->activity.status = told.http_status();
      ending_[event.thread_key()] = call;
      if (call->pair == EventPair::listener_call || call->activity.id.is_zero()) end(call, event);
    }
  }

  void end_http_span(const Event& event, const libraries::DiagnosticEvent& span) {
    const std::optional<double> duration_ms = span.span_duration_ms();
    if (!duration_ms) return;
    const std::string tags = span.argument("Tags").value_or("");
    const std::optional<std::string_view> url = libraries::tag_in(tags, "url.full");
    const StartText text = url ? call_text(*url) : StartText();
    const OpenActivityPtr call = has_starts_ || !url ? call_of_span(event, text, event.time_ms - *duration_ms)
                                                     : call_from_span(event, text, tags, *duration_ms);
    if (!call) return;
    ending_[event.thread_key()] = call;
    const std::optional<Token> grpc_span = token_in(event, span, EventPair::grpc_call, "ParentSpanId");
    if (grpc_span && is_grpc(*call)) ledger_.add_token(call, *grpc_span);
    if (!call->is_open()) settle(call);
  }

  // Of the calls with the event's id, the one that began just before the span.
  OpenActivityPtr call_of_span(const Event& event, const StartText& text, double start_ms) const {
    const auto misfit = [&](const OpenActivityPtr& call) {
      return std::pair(call->activity.path != text.path, std::abs(start_ms - call->activity.start_ms));
    };
    OpenActivityPtr best;
    for (const OpenActivityPtr& call : ledger_.open().with_id(event.process, event.context->activity)) {
      if (call->pair == EventPair::http_call && (!best || misfit(call) < misfit(best))) best = call;
    }
    return best;
  }

  OpenActivityPtr call_from_span(const Event& event, StartText text, std::string_view tags,
                                 double duration_ms) {
    OpenActivityPtr call = ledger_.add_ended(event, ActivityKind::outgoing, duration_ms);
    text.is_grpc = is_grpc_method(text.path) && libraries::tag_in(tags, "network.protocol.version") == "2";
    describe(call->activity, text);
    call->activity.status = status_in(tags, "http.response.status_code");
    call->activity.threw = !call->activity.status && libraries::tag_in(tags, "error.type");
    return call;
  }

  void end_grpc_span(const Event& event, const libraries::DiagnosticEvent& span) {
    const std::optional<Token> token = token_in(event, span, EventPair::grpc_call, "SpanId");
    const std::string tags = span.argument("Tags").value_or("");
    const std::optional<int> status = status_in(tags, "grpc.status_code");
    OpenActivityPtr call = token ? ledger_.open().with_token(*token) : nullptr;
    if (!call && token && status > 0) call = unsent_grpc_call(event, span, tags);
    if (!call || call->is_open()) return;
    call->activity.status = status;
    report(call);
  }

  // A call that finds no server fails before HttpClient hears of it.
  OpenActivityPtr unsent_grpc_call(const Event& event, const libraries::DiagnosticEvent& span,
                                   std::string_view tags) {
    StartText text = call_text(libraries::tag_in(tags, "grpc.method").value_or(""));
    const std::optional<double> duration_ms = span.span_duration_ms();
    text.is_grpc = is_grpc_method(text.path);
    if (!text.is_grpc || !duration_ms) return nullptr;
    if (const auto known = grpc_names_.find(text.path); known != grpc_names_.end()) text.name = known->second;
    OpenActivityPtr call = ledger_.add_ended(event, ActivityKind::outgoing, *duration_ms);
    describe(call->activity, text);
    ledger_.note_caller(*call, event);
    return call;
  }

  static std::optional<int> status_in(std::string_view tags, std::string_view key) {
    const std::optional<double> status = libraries::parse_real(libraries::tag_in(tags, key).value_or(""));
    return status >= 0 && status < 1000 ? std::optional(static_cast<int>(*status)) : std::nullopt;
  }

  static void describe(Activity& call, const StartText& text) {
    call.path = text.path;
    call.name = text.name;
    call.naming = Naming::guessed;
    call.attributes.set(host_attribute, std::string_view(text.name).substr(0, text.name.find('/')));
    if (text.is_grpc) call.attributes.set(protocol_attribute, "gRPC");
  }

  static bool is_grpc(const OpenActivity& call) {
    return call.activity.attributes.find(protocol_attribute).has_value();
  }

  void begin(OpenActivity& call, const Event& event, const StartText& text) {
    has_starts_ = true;
    describe(call.activity, text);
    ledger_.note_caller(call, event);
    if (text.is_grpc && grpc_names_.size() < most_grpc_methods) grpc_names_.try_emplace(text.path, text.name);
    if (Host* const host = host_of(call))
      host->most_open_calls = std::max(host->most_open_calls, ++host->open_calls);
    const OpenActivity* const request = enclosing(call.parent.get(), ActivityKind::request);
    if (request != nullptr && !request->failed_call.empty() && request->failed_call == text.name + text.path)
      call.activity.overheads.retries = 1;
  }

  void end(const OpenActivityPtr& call, const Event& event) {
    if (Host* const host = host_of(*call); host != nullptr && host->open_calls > 0) --host->open_calls;
    ledger_.end(call, event);
    settle(call);
  }

  void settle(const OpenActivityPtr& call) {
    if (is_grpc(*call) && call->activity.status == 200) call->activity.status.reset();
    if (is_grpc(*call) && !call->tokens.empty() && call->pair != EventPair::listener_call)
      return ActivityLedger::postpone(call);
    report(call);
  }

  void report(const OpenActivityPtr& call) {
    const Activity& activity = call->activity;
    if (OpenActivity* const request = enclosing(call->parent.get(), ActivityKind::request))
      request->failed_call = activity.has_failed() ? activity.name + activity.path : "";
    ledger_.report(call);
  }

  OpenActivityPtr ending_call(const Event& event) {
    OpenActivityPtr first = ledger_.first_with_id(event, EventPair::http_call);
    if (!first || !first->activity.shares_id) return first;
    OpenActivityPtr& ending = ending_[event.thread_key()];
    if (!ending || !ending->is_open() || ending->activity.id != event.context->activity)
      ending = ledger_.guess_stopped(event, EventPair::http_call);
    return ending;
  }

  // Null if there are too many.
  Host* host_of(const OpenActivity& call) {
    const Activity& activity = call.activity;
    const uint64_t key =
        hash_of(activity.process, Hash()(activity.attributes.find(host_attribute).value_or("")));
    return hosts_.size() < most_called_hosts || hosts_.contains(key) ? &hosts_[key] : nullptr;
  }

  ActivityLedger& ledger_;
  LayeredStarts starts_;
  HashMap<ThreadKey, OpenActivityPtr> ending_;    // the call that the thread's next events are about
  HashMap<uint64_t, Host> hosts_;                 // by a hash of the process and the host's name
  HashMap<std::string, std::string> grpc_names_;  // of calls, by their path
  bool has_starts_ = false;                       // if not, only their spans tell of calls
};

}  // namespace

std::unique_ptr<ActivityFollower> follow_calls(Dispatcher& events, ActivityLedger& ledger) {
  return std::make_unique<CallFollower>(events, ledger);
}

}  // namespace pvanalyze
