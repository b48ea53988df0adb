// The sums of the activities of each name. A row keeps four bytes for each duration.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/requests/activity.h"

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

// Of the numbers in ChildTotals::runs. Nothing if there are none.
std::optional<uint64_t> median_runs(const std::map<uint64_t, uint64_t>& runs);

// What takes this long is slow, whatever it is.
inline constexpr double long_duration_ms = 500;

// What begins and lasts no longer than this may have waited for the JIT, or for the tracing code to start.
inline constexpr double warm_up_ms = 2000;

// The long ones of a row, but for those of the warm-up.
struct LongActivities {
  uint64_t count = 0;
  double total_ms = 0;
  TimeUse use;
};

// The finished activities of one name.
struct ActivityRow {
  std::string name;
  ActivityKind kind{};
  Naming naming{};
  bool is_overflow = false;  // it stands for all the names that found no room
  uint64_t count = 0;
  std::map<int, uint64_t> statuses;
  uint64_t failures = 0;
  uint64_t borrowed_ends = 0;     // these are in the total, but not among the durations
  bool has_foreign_time = false;  // the total is then not to be shown
  double total_ms = 0;
  double first_start_ms = forever_ms;
  double first_duration_ms = 0;
  std::vector<float> durations_ms;
  std::optional<Latencies> latencies;  // once it is ranked
  LongActivities long_ones;
  Overheads overheads;
  TimeUse use;
  OrderedMap<Whereabouts, double> times_by_place_ms;
  std::vector<ChildTotals> children;  // the longest first, once it is ranked
  std::vector<ChildTotals> callers;   // the endpoints within which it ran, likewise

  void add(const Activity& activity);
  void add(const ActivityRow& other);

  bool has_times() const { return !durations_ms.empty() || borrowed_ends > 0; }
  bool has_total() const { return has_times() && !has_foreign_time; }
  bool is_named_like(std::string_view text) const {
    return pvanalyze::is_named_like(name, kind, naming, text);
  }

  // Without statuses only an exception shows a failure, so having seen none proves nothing.
  std::optional<uint64_t> failed() const;
};

// The rows of one kind of activity. Past a limit, those that took least time are folded into one, so a slow
// or busy name keeps its row however many others come. Names of requests and calls ignore case, as routes do.
class ActivityRows {
 public:
  // Names like `wanted` are folded last.
  ActivityRows(size_t limit, std::string_view overflow_name, std::string wanted);

  void add(const Activity& activity);

  // Call it once.
  std::vector<ActivityRow> finish();

 private:
  ActivityRow& row_for(const Activity& activity);
  void fold_to_limit();

  size_t limit_;
  std::string wanted_;
  std::vector<ActivityRow> rows_;
  HashMap<std::string, size_t>
      by_name_;  // also by the spellings seen, which spares most names the lower case
  ActivityRow overflow_;
};

// Finds their percentiles, and puts the longest total first.
void rank_activity_rows(std::vector<ActivityRow>& rows);

}  // namespace pvanalyze
