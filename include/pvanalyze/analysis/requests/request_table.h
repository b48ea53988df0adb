// Sums up what a tracker reports: rows for each kind of activity, the slowest, and those that never ended.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/requests/activity_rows.h"

namespace pvanalyze {

struct RequestQuery {
  Window window;       // an activity belongs to the window in which it began
  std::string name;    // only those with this in their name, and the statements of such endpoints
  size_t slowest = 0;  // how many to keep whole
};

// The rows have the longest total first, and the activities the longest first.
struct RequestTotals {
  std::vector<ActivityRow> endpoints;
  std::vector<ActivityRow> outgoing;
  std::vector<ActivityRow> others;
  std::vector<ActivityRow> statements;
  // Of the whole window, whatever the name. What has not ended counts with its age.
  ActivityRow connection_waits;
  ActivityRow connection_uses;
  std::vector<Activity> slowest;  // requests or, if there are none, calls and other activities
  std::vector<Activity> unfinished;
  uint64_t request_count = 0;
  std::optional<uint64_t> failed;
  std::optional<Latencies> latencies;  // of all requests
  bool has_overflow = false;
  // These two are of the whole window too.
  std::array<bool, activity_kind_count> has_kind{};
  bool tells_failed_calls = false;

  bool has(ActivityKind kind) const { return has_kind.at(index_of(kind)); }

  bool is_empty() const {
    return endpoints.empty() && outgoing.empty() && others.empty() && statements.empty() &&
           unfinished.empty();
  }

  uint64_t unfinished_requests() const;

  // The count, time and failures of the calls or of the statements: of all rows, or of what the endpoints
  // did.
  ChildTotals sum_of(ActivityKind kind) const;
  ChildTotals sum_within_endpoints(ActivityKind kind) const;

  // Of the endpoints and the unfinished requests.
  AwaitSums awaits() const;
};

class RequestTable {
 public:
  explicit RequestTable(RequestQuery query);

  // It may take what the activity holds.
  void add(Activity& activity);

  // Call it once.
  RequestTotals finish();

 private:
  bool is_wanted(const Activity& activity) const;
  void keep_if_slow(Activity& activity);
  void keep_wanted_rows(RequestTotals& totals) const;

  RequestQuery query_;
  std::vector<ActivityRows> rows_;       // by kind
  ActivityRows not_found_;               // apart, so that a scanner's paths take little room
  std::vector<Activity> slow_requests_;  // heaps, with the fastest on top
  std::vector<Activity> slow_others_;
  std::vector<Activity> unfinished_;
  std::array<bool, activity_kind_count> has_kind_{};
};

}  // namespace pvanalyze
