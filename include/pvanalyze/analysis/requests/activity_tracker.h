// Follows requests, outgoing calls, statements, spans and other activities, and reports each when it ends. It
// remembers only those that are under way.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "pvanalyze/analysis/requests/activity_ledger.h"

namespace pvanalyze {

// Knows the events of some libraries, and writes what they tell in the ledger. To add one, write a file in
// followers/ and a row in activity_tracker.cpp.
class ActivityFollower : Analyzer {
 public:
  virtual ~ActivityFollower() = default;

  // After the pass.
  virtual void add_to(ActivityEvidence& /*evidence*/) const {}
};

class ActivityTracker : Analyzer {
 public:
  using Listener = ActivityLedger::Listener;

  ActivityTracker(Dispatcher& events, TrackingOptions options, Listener listener);

  // During the pass, in no order. Each has the name that it would get if it ended now.
  void for_each_open_request(const std::function<void(const Activity& request)>& visit) const;

  // During the pass too: whether that id is of an open request, or of something within one.
  bool is_in_request(ProcessId process, const Guid& id) const {
    return enclosing(ledger_.open().nearest(process, id).get(), ActivityKind::request) != nullptr;
  }

  // After it. It reports the activities that have not ended.
  ActivityEvidence finish(double duration_ms);

  // After it too, and only with TrackingOptions::sites.
  AwaitPlaces places() const { return {*ledger_.options().sites, ledger_.awaits().value()}; }

 private:
  ActivityLedger ledger_;
  std::vector<std::unique_ptr<ActivityFollower>> followers_;
};

}  // namespace pvanalyze
