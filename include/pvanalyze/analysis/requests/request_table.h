// Sums activities up by name. It keeps four bytes for each duration, and a bounded number of rows.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/requests/activity.h"
#include "pvanalyze/base/interner.h"

namespace pvanalyze {

// Percentiles are by nearest rank, so each is a duration that occurred.
struct Latencies {
  double p50_ms = 0;
  double p90_ms = 0;
  double p99_ms = 0;
  double max_ms = 0;
};

// It reorders the durations. Nothing if there are none.
std::optional<Latencies> latencies_of(std::vector<float>& durations_ms);

// The finished activities of one name.
struct ActivityRow {
  std::string name;
  ActivityKind kind{};
  Naming naming{};
  bool is_overflow = false;  // it stands for all the names that found no room
  uint64_t count = 0;
  std::map<int, uint64_t> statuses;
  uint64_t failures = 0;
  double total_ms = 0;
  double first_start_ms = forever_ms;
  double first_duration_ms = 0;
  std::vector<float> durations_ms;
  std::optional<Latencies> latencies;
  TimeUse use;
  std::vector<ChildTotals> children;  // the longest first
  std::vector<ChildTotals> callers;   // the endpoints within which it ran, likewise

  // Without statuses only an exception shows a failure, so having seen none proves nothing.
  std::optional<uint64_t> failed() const;
};

struct RequestQuery {
  Window window;       // an activity belongs to the window in which it began
  std::string name;    // only those with this in their name
  size_t slowest = 0;  // how many to keep whole
};

// The rows have the longest total first, and the activities the longest first.
struct RequestTotals {
  std::vector<ActivityRow> endpoints;
  std::vector<ActivityRow> outgoing;
  std::vector<ActivityRow> others;
  std::vector<Activity> slowest;  // requests or, if there are none, calls and other activities
  std::vector<Activity> unfinished;
  uint64_t request_count = 0;
  std::optional<uint64_t> failed;
  std::optional<Latencies> latencies;  // of all requests
  bool has_overflow = false;

  bool is_empty() const {
    return endpoints.empty() && outgoing.empty() && others.empty() && unfinished.empty();
  }
};

class RequestTable {
 public:
  explicit RequestTable(RequestQuery query) : query_(std::move(query)) {}

  // It may take what the activity holds.
  void add(Activity& activity);

  // Call it once.
  RequestTotals finish();

 private:
  ActivityRow& row_for(const Activity& activity);
  ActivityRow& find_or_add_row(const Activity& activity);
  void add_as_caller(const Activity& request);
  void keep_if_slow(Activity& activity);

  RequestQuery query_;
  // By kind, and by the name in lower case, as routes ignore case.
  std::array<OrderedMap<std::string, ActivityRow>, 3> rows_;
  std::array<HashMap<std::string, ActivityRow*>, 3> rows_by_spelling_;  // spares most names the lower case
  HashMap<std::string, std::vector<ChildTotals>> callers_;              // by the name of the call or activity
  std::array<size_t, 3> endpoints_by_naming_{};
  std::vector<Activity> slow_requests_;  // heaps, with the fastest on top
  std::vector<Activity> slow_others_;
  std::vector<Activity> unfinished_;
};

}  // namespace pvanalyze
