// The life of each activity, from its start to its report. The followers, which know the libraries' events,
// write in it. Every start is reported exactly once: as ended, as unfinished, or with no duration.
#pragma once

#include <functional>
#include <optional>

#include "pvanalyze/analysis/requests/recording_end.h"
#include "pvanalyze/analysis/requests/time_splitter.h"

namespace pvanalyze {

struct TrackingOptions {
  bool other_activities = true;  // whether to pair the Start and Stop events of any EventSource
  CallSites* sites = nullptr;    // if it is set, Activity::use and Activity::where are filled in
  Window window;                 // of ActivityEvidence::other_awaits
  bool keeps_visits = false;     // fills in Activity::visits and Activity::descendants
  bool keeps_literals = false;   // of statements
};

// What the trace turned out to hold.
struct ActivityEvidence {
  TimeEvidence time;
  bool has_ids = false;
  bool has_unpaired = false;    // starts that nothing pairs with their stops
  bool has_shared_ids = false;  // activities that overlap under one id
  bool has_statuses = false;    // of incoming requests
  bool has_awaits = false;
  uint64_t began_before = 0;  // requests of which the trace has only the end
  uint64_t stray_stops = 0;   // of requests, and without an id, so that as many may only seem unfinished
  AwaitSums other_awaits;     // in the window, and in no request
};

class ActivityLedger : Analyzer {
 public:
  // It hears of activities in the whole trace, whatever the window, and may take what it is given.
  using Listener = std::function<void(Activity& activity)>;

  ActivityLedger(Dispatcher& events, TrackingOptions options, Listener listener);

  const TrackingOptions& options() const { return options_; }
  const OpenActivities& open() const { return open_; }
  const std::optional<AwaitChains>& awaits() const { return awaits_; }

  // For events whose stack may be asked for, by `note_caller`.
  Interest interest_in_callers() const;

  // These three leave it to the caller to give the activity its name.

  // With the event's id as its own.
  OpenActivityPtr start(const Event& event, ActivityKind kind, EventPair pair);
  // For an event that has the id of the activity around it.
  OpenActivityPtr start_within(const Event& event, ActivityKind kind, EventPair pair);
  // For one of which the event tells only now that it is over. It is yet to be reported.
  OpenActivityPtr add_ended(const Event& event, ActivityKind kind, double duration_ms);

  // An earlier activity with that token is reported.
  void add_token(const OpenActivityPtr& opened, const Token& token);
  void note_caller(OpenActivity& opened, const Event& start) const;

  // The earliest of the pair with the event's id, or null.
  OpenActivityPtr first_with_id(const Event& event, EventPair pair) const;
  // The same, for a stop that has nothing else to go by. If there are several, none can be timed alone.
  OpenActivityPtr guess_stopped(const Event& event, EventPair pair);

  // Until it is reported, later events can add to it. That is at the latest when its parent is.
  void end(const OpenActivityPtr& opened, const Event& event);
  static void postpone(const OpenActivityPtr& ended);
  // One that has not ended is reported with no duration. One that has been reported is left alone.
  void report(OpenActivityPtr opened);
  void stop(const OpenActivityPtr& opened, const Event& event);

  ActivityEvidence finish(double duration_ms);

 private:
  OpenActivityPtr add(const Event& event, ActivityKind kind, EventPair pair, bool owns_id);
  void make_room(const Event& event);
  void end_at(OpenActivity& opened, double time_ms);
  void note_awaits(OpenActivity& ended, ThreadKey thread);
  void add_await(const Await& await);
  OpenActivity* request_of(const Await& await) const;

  const Remarks& remarks_;
  TrackingOptions options_;
  Listener listener_;
  OpenActivities open_;
  RecordingEnd recording_end_;
  std::optional<TimeSplitter> splitter_;
  std::optional<AwaitChains> awaits_;
  ActivityEvidence evidence_;
  size_t given_up_ = 0;
};

}  // namespace pvanalyze
