#include "pvanalyze/analysis/requests/activity_tracker.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "pvanalyze/analysis/requests/activity_names.h"
#include "pvanalyze/analysis/requests/endpoint_names.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze {
namespace {

constexpr size_t most_open_activities = 200'000;

// For ActivityKey::name. Other pairs of events are numbered from the last on.
enum PairName : uint32_t { host_pair = 1, kestrel_pair, call_pair, first_other_pair };

ActivityKey pair_key(const Event& event, uint32_t name) {
  return {event.process, event.context->activity, name};
}

ActivityKey kestrel_key(const Event& event, const libraries::Text& request_id) {
  ActivityKey key{event.process, {}, kestrel_pair};
  if (!event.context->activity.is_zero()) return pair_key(event, kestrel_pair);
  // A request id is a connection's 13 characters and a number. Two 64-bit hashes stand in for it.
  std::array<uint64_t, 2> hashes{1, 2};
  for (const uint8_t byte : request_id.bytes) {
    for (uint64_t& hash : hashes) hash = hash_of(hash, byte);
  }
  key.id = std::bit_cast<Guid>(hashes);
  return key;
}

Activity unpaired_start(ActivityKind kind, const Event& event) {
  Activity activity;
  activity.restart(kind, event);
  return activity;
}

void apply_outcome(OpenActivity& request, const libraries::RequestOutcome& outcome) {
  request.activity.status = outcome.status;
  request.activity.threw = request.activity.threw || outcome.threw;
  request.route_values = outcome.route_values;
}

}  // namespace

ActivityTracker::ActivityTracker(Dispatcher& events, TrackingOptions options, Listener listener)
    : remarks_(events.remarks()), options_(options), listener_(std::move(listener)) {
  if (options.sites != nullptr || options.keeps_visits)
    splitter_.emplace(events, open_, options.sites, options.keeps_visits);
  follow_host(events);
  follow_kestrel(events);
  follow_outcomes(events);
  follow_calls(events);
  if (options.other_activities)
    events.subscribe([this](const EventType& type) { return follow_other(type); });
}

void ActivityTracker::follow_host(Dispatcher& events) {
  events.on<TextOf<libraries::HostRequestStart>>(
      [this](const Event& event, const auto& request) { start_host_request(event, *request.text); },
      all_with_ids);
  events.on<libraries::HostRequestStop>(
      [this](const Event& event, const libraries::HostRequestStop& /*stop*/) {
        if (OpenActivityPtr opened = open_.remove(pair_key(event, host_pair))) {
          stop(std::move(opened), event.time_ms);
        } else if (!event.context->activity.is_zero()) {
          ++lone_host_stops_;
        }
      },
      all_with_ids);
  events.on<libraries::HostUnhandledException>(
      [this](const Event& event, const libraries::HostUnhandledException& /*exception*/) {
        if (OpenActivity* const request = enclosing(event, ActivityKind::request))
          request->activity.threw = true;
      },
      all_with_ids);
}

void ActivityTracker::start_host_request(const Event& event, const StartText& text) {
  if (!event.context->activity.is_zero()) return start_request(event, pair_key(event, host_pair), text);

  Activity activity = unpaired_start(ActivityKind::request, event);
  activity.path = text.path;
  name_request(activity, text.method, {}, {});
  std::optional<Activity>& latest = just_started_[event.thread_key()];
  if (latest) report_unpaired(*latest);
  latest = std::move(activity);
}

void ActivityTracker::follow_kestrel(Dispatcher& events) {
  events.on<libraries::KestrelRequestStart>(
      [this](const Event& event, const libraries::KestrelRequestStart& request) {
        start_kestrel_request(event, request);
      },
      all_with_ids);
  events.on<libraries::KestrelRequestStop>(
      [this](const Event& event, const libraries::KestrelRequestStop& request) {
        stop_kestrel_request(event, request);
      },
      all_with_ids);
}

// With ids it lies within the host's pair, if that was recorded, and is then no request of its own.
void ActivityTracker::start_kestrel_request(const Event& event,
                                            const libraries::KestrelRequestStart& request) {
  just_started_[event.thread_key()].reset();
  StartText text;
  describe_start(request, text);
  start_request(event, kestrel_key(event, request.request_id), text,
                enclosing(event, ActivityKind::request) == nullptr);
}

void ActivityTracker::stop_kestrel_request(const Event& event, const libraries::KestrelRequestStop& request) {
  auto& [earlier, earlier_ms] = just_stopped_[event.thread_key()];
  if (earlier) stop(std::exchange(earlier, nullptr), earlier_ms);
  OpenActivityPtr opened = open_.remove(kestrel_key(event, request.request_id));
  if (!opened) {
    ++lone_kestrel_stops_;
  } else if (opened->is_listed) {
    earlier = std::move(opened);
    earlier_ms = event.time_ms;
    if (splitter_) splitter_->stop(*earlier, earlier_ms);
    earlier->is_open = false;
  } else {
    stop(std::move(opened), event.time_ms);
  }
}

void ActivityTracker::follow_outcomes(Dispatcher& events) {
  events.on<libraries::RequestOutcome>(
      [this](const Event& event, const libraries::RequestOutcome& outcome) {
        if (outcome.is_outcome) add_outcome(event, outcome);
      },
      all_with_ids);
  events.on<libraries::LogMessage>(
      [this](const Event& event, const libraries::LogMessage& log) {
        if (!log.name || !log.name->equals("ExecutingEndpoint")) return;
        // An error handler may execute a second endpoint.
        OpenActivity* const request = enclosing(event, ActivityKind::request);
        if (request != nullptr && !request->logged_route)
          request->logged_route = route_from_log(log.message.str());
      },
      all_with_ids);
}

void ActivityTracker::add_outcome(const Event& event, const libraries::RequestOutcome& outcome) {
  if (OpenActivity* const request = enclosing(event, ActivityKind::request))
    return apply_outcome(*request, outcome);
  const OpenActivityPtr& stopped = just_stopped_[event.thread_key()].first;
  std::string path = outcome.path;
  make_plain(path);
  if (stopped && !stopped->activity.status && stopped->activity.path == path)
    return apply_outcome(*stopped, outcome);
  ++lone_outcomes_;
}

void ActivityTracker::follow_calls(Dispatcher& events) {
  events.on<TextOf<libraries::HttpCallStart>>(
      [this](const Event& event, const auto& call) {
        if (event.context->activity.is_zero()) {
          Activity activity = unpaired_start(ActivityKind::outgoing, event);
          name_call(activity, *call.text);
          report_unpaired(activity);
        } else if (OpenActivity* const opened =
                       start(event, pair_key(event, call_pair), ActivityKind::outgoing)) {
          name_call(opened->activity, *call.text);
        }
      },
      all_with_ids);
  events.on<libraries::HttpCallFailed>(
      [this](const Event& event, const libraries::HttpCallFailed& /*failed*/) {
        if (OpenActivity* const call = enclosing(event, ActivityKind::outgoing)) call->activity.threw = true;
      },
      all_with_ids);
  events.on<libraries::HttpCallStop>(
      [this](const Event& event, const libraries::HttpCallStop& end) {
        OpenActivityPtr opened = open_.remove(pair_key(event, call_pair));
        if (!opened) return;
        if (end.status > 0) opened->activity.status = end.status;
        if (end.status < 0) opened->activity.threw = true;
        stop(std::move(opened), event.time_ms);
      },
      all_with_ids);
}

std::optional<Dispatcher::Subscription> ActivityTracker::follow_other(const EventType& type) {
  const std::optional<PairedEvent> paired = as_paired_event(type);
  if (!paired) return std::nullopt;
  const uint32_t name = first_other_pair + pair_names_.intern(paired->name);
  auto handler = [this, paired = *paired, name](const Event& event) {
    if (event.context->activity.is_zero()) {
      evidence_.has_unpaired = evidence_.has_unpaired || paired.is_listed;
    } else if (paired.is_start) {
      OpenActivity* const opened = start(event, pair_key(event, name), ActivityKind::other, paired.is_listed);
      if (opened != nullptr && paired.is_listed) opened->activity.name = paired.name;
    } else if (OpenActivityPtr opened = open_.remove(pair_key(event, name))) {
      stop(std::move(opened), event.time_ms);
    }
  };
  return Dispatcher::Subscription{std::move(handler), all_with_ids};
}

OpenActivity* ActivityTracker::enclosing(const Event& event, ActivityKind kind) const {
  OpenActivity* found = nullptr;
  for_each_enclosing(open_.nearest(event.process, event.context->activity).get(), [&](OpenActivity& opened) {
    if (found == nullptr && opened.activity.kind == kind) found = &opened;
  });
  return found;
}

OpenActivity* ActivityTracker::start(const Event& event, const ActivityKey& key, ActivityKind kind,
                                     bool is_listed) {
  if (open_.size() >= most_open_activities) {
    is_overfull_ = true;
    return nullptr;
  }
  const OpenActivityPtr opened = open_.open(key, kind, event);
  if (!opened) return nullptr;
  evidence_.has_ids = evidence_.has_ids || !opened->activity.id.is_zero();
  opened->is_listed = is_listed;
  if (splitter_) splitter_->start(opened, event);
  if (options_.keeps_visits) {
    for_each_enclosing(opened->parent.get(),
                       [&key](OpenActivity& ancestor) { ancestor.activity.descendants.push_back(key.id); });
  }
  return opened.get();
}

void ActivityTracker::start_request(const Event& event, const ActivityKey& key, const StartText& text,
                                    bool is_listed) {
  OpenActivity* const opened = start(event, key, ActivityKind::request, is_listed);
  if (opened == nullptr) return;
  opened->method = text.method;
  opened->activity.path = text.path;
}

void ActivityTracker::stop(OpenActivityPtr opened, double time_ms) {
  if (splitter_ && opened->is_open) splitter_->stop(*opened, time_ms);
  opened->is_open = false;
  if (opened->is_listed) report(*opened, time_ms);
  open_.recycle(std::move(opened));
}

void ActivityTracker::report(OpenActivity& opened, double time_ms) {
  Activity& activity = opened.activity;
  activity.duration_ms = std::max(0.0, time_ms - activity.start_ms);
  if (activity.kind == ActivityKind::request) {
    name_request(activity, opened.method, opened.route_values, opened.logged_route);
    evidence_.has_statuses = evidence_.has_statuses || activity.status.has_value();
  } else {
    for_each_enclosing(opened.parent.get(), [&activity](OpenActivity& ancestor) {
      add_child(ancestor.activity.children, activity.name, activity.kind, 1, *activity.duration_ms);
      activity.is_in_request = activity.is_in_request || ancestor.activity.kind == ActivityKind::request;
    });
  }
  listener_(activity);
}

void ActivityTracker::report_unpaired(Activity& activity) {
  evidence_.has_unpaired = true;
  listener_(activity);
}

ActivityEvidence ActivityTracker::finish(double duration_ms) {
  for (auto& [thread, started] : just_started_) {
    if (started) report_unpaired(*started);
  }
  for (auto& [thread, stopped] : just_stopped_) {
    if (stopped.first) stop(stopped.first, stopped.second);
  }
  for (const OpenActivityPtr& opened : open_.remove_all()) {
    opened->activity.is_unfinished = true;
    stop(opened, duration_ms);
  }
  if (is_overfull_) {
    remarks_.warn("tooManyActivities",
                  fmt::format("more than {} activities were open at once; those that began then are left out",
                              grouped(most_open_activities)));
  }
  if (splitter_) evidence_.time = splitter_->evidence();
  evidence_.began_before =
      std::max({lone_host_stops_, lone_kestrel_stops_, evidence_.has_ids ? lone_outcomes_ : 0});
  return evidence_;
}

}  // namespace pvanalyze
