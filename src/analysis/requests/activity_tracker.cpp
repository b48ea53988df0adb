#include "pvanalyze/analysis/requests/activity_tracker.h"

#include <array>
#include <utility>

#include "followers/followers.h"
#include "pvanalyze/analysis/requests/request_names.h"

namespace pvanalyze {
namespace {

constexpr std::array follower_table{
    follow_requests, follow_calls, follow_databases, follow_spans, follow_event_pairs,
};

}  // namespace

ActivityTracker::ActivityTracker(Dispatcher& events, TrackingOptions options, Listener listener)
    : ledger_(events, options, std::move(listener)) {
  for (const auto follow : follower_table) followers_.push_back(follow(events, ledger_));
}

void ActivityTracker::for_each_open_request(const std::function<void(const Activity& request)>& visit) const {
  for (const OpenActivityPtr& opened : ledger_.open().all()) {
    if (!opened->is_open() || !opened->can_be_stopped() || opened->activity.kind != ActivityKind::request)
      continue;
    Activity request = opened->activity;
    name_request(request);
    visit(request);
  }
}

ActivityEvidence ActivityTracker::finish(double duration_ms) {
  ActivityEvidence evidence = ledger_.finish(duration_ms);
  for (const auto& follower : followers_) follower->add_to(evidence);
  return evidence;
}

}  // namespace pvanalyze
