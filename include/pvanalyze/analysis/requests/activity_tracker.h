// Pairs the starts and stops of requests, outgoing calls and other activities, and reports each when it ends.
// It remembers only those that are under way.
//
// A pair is known by its activity id. Without ids only Kestrel's events can be paired: a start and its stop
// are often on different threads. The others are then reported at their start, with no duration.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "pvanalyze/analysis/requests/start_texts.h"
#include "pvanalyze/analysis/requests/time_splitter.h"
#include "pvanalyze/base/interner.h"
#include "pvanalyze/schema/libraries/http_events.h"

namespace pvanalyze {

struct TrackingOptions {
  bool other_activities = true;  // besides requests and outgoing calls
  CallSites* sites = nullptr;    // if it is set, Activity::use is filled in
  bool keeps_visits = false;     // fills in Activity::visits and Activity::descendants
};

// What the trace turned out to hold.
struct ActivityEvidence {
  TimeEvidence time;
  bool has_ids = false;
  bool has_unpaired = false;  // starts without an id
  bool has_statuses = false;  // of incoming requests
  uint64_t began_before = 0;  // requests of which the trace has only the end
};

class ActivityTracker : Analyzer {
 public:
  // It hears of activities in the whole trace, whatever the window, and may take what it is given.
  using Listener = std::function<void(Activity& activity)>;

  ActivityTracker(Dispatcher& events, TrackingOptions options, Listener listener);

  // After the pass. It reports the activities that have not ended.
  ActivityEvidence finish(double duration_ms);

 private:
  void follow_host(Dispatcher& events);
  void follow_kestrel(Dispatcher& events);
  void follow_outcomes(Dispatcher& events);
  void follow_calls(Dispatcher& events);
  std::optional<Dispatcher::Subscription> follow_other(const EventType& type);

  void start_host_request(const Event& event, const StartText& text);
  void start_kestrel_request(const Event& event, const libraries::KestrelRequestStart& request);
  void stop_kestrel_request(const Event& event, const libraries::KestrelRequestStop& request);
  void add_outcome(const Event& event, const libraries::RequestOutcome& outcome);

  // Null if it cannot be opened. The caller gives it its name.
  OpenActivity* start(const Event& event, const ActivityKey& key, ActivityKind kind, bool is_listed = true);
  void start_request(const Event& event, const ActivityKey& key, const StartText& text,
                     bool is_listed = true);
  void stop(OpenActivityPtr opened, double time_ms);
  void report(OpenActivity& opened, double time_ms);
  void report_unpaired(Activity& activity);
  OpenActivity* enclosing(const Event& event, ActivityKind kind) const;

  const Remarks& remarks_;
  TrackingOptions options_;
  Listener listener_;
  OpenActivities open_;
  std::optional<TimeSplitter> splitter_;
  Interner<std::string> pair_names_;
  ActivityEvidence evidence_;
  bool is_overfull_ = false;
  // The ends without a start, as each source of events tells them.
  uint64_t lone_host_stops_ = 0;
  uint64_t lone_kestrel_stops_ = 0;
  uint64_t lone_outcomes_ = 0;
  // Without ids, only the next event on the same thread can add to a request. The host's start is followed
  // by Kestrel's, which takes its place, and Kestrel's stop by the outcome.
  OrderedMap<ThreadKey, std::optional<Activity>> just_started_;
  OrderedMap<ThreadKey, std::pair<OpenActivityPtr, double>> just_stopped_;
};

}  // namespace pvanalyze
