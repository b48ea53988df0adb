#include "pvanalyze/analysis/requests/activity_rows.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze {
namespace {

constexpr size_t most_places_of_a_row = 1000;

void add_time_at(ActivityRow& row, const Whereabouts& where, double time_ms) {
  if (where == Whereabouts()) return;
  if (row.times_by_place_ms.size() < most_places_of_a_row || row.times_by_place_ms.find(where) != nullptr)
    row.times_by_place_ms[where] += time_ms;
}

void keep_if_first(ActivityRow& row, double start_ms, double duration_ms) {
  if (start_ms >= row.first_start_ms) return;
  row.first_start_ms = start_ms;
  row.first_duration_ms = duration_ms;
}

// `most_runs` is how many the activity had that gave the child its place.
ChildTotals& add_child_to_row(ActivityRow& row, const ChildTotals& child, uint64_t most_runs) {
  ChildTotals& sum = entry_for(row.children, child.name, child.kind);
  sum.count += child.count;
  sum.total_ms += child.total_ms;
  sum.has_foreign_time = sum.has_foreign_time || child.has_foreign_time;
  sum.failures += child.failures;
  if (sum.runs.empty() || most_runs >= sum.runs.rbegin()->first) sum.where = child.where;
  return sum;
}

std::string row_key(std::string_view name, ActivityKind kind) {
  return kind == ActivityKind::request || kind == ActivityKind::outgoing ? fold_case(name)
                                                                         : std::string(name);
}

}  // namespace

std::optional<Latencies> latencies_of(std::vector<float>& durations_ms) {
  if (durations_ms.empty()) return std::nullopt;
  // Each is sought only among the durations from the one before it on.
  auto from = durations_ms.begin();
  const auto next_percentile = [&](size_t percent) {
    const auto place =
        durations_ms.begin() + static_cast<ptrdiff_t>((durations_ms.size() * percent + 99) / 100 - 1);
    std::nth_element(std::exchange(from, place), place, durations_ms.end());
    return static_cast<double>(*place);
  };
  return Latencies{next_percentile(50), next_percentile(90), next_percentile(99), next_percentile(100)};
}

std::optional<uint64_t> median_runs(const std::map<uint64_t, uint64_t>& runs) {
  uint64_t all = 0;
  for (const auto& [number, count] : runs) all += count;
  uint64_t seen = 0;
  for (const auto& [number, count] : runs) {
    seen += count;
    if (2 * seen >= all) return number;
  }
  return std::nullopt;
}

void ActivityRow::add(const Activity& activity) {
  ++count;
  if (activity.status) ++statuses[*activity.status];
  if (activity.has_failed()) ++failures;
  overheads += activity.overheads;
  for (const ChildTotals& child : activity.children)
    ++add_child_to_row(*this, child, child.count).runs[child.count];
  add_time_at(*this, activity.where, activity.duration_ms.value_or(0));
  if (!activity.duration_ms) return;
  const double duration_ms = *activity.duration_ms;
  total_ms += duration_ms;
  use += activity.use;
  if (activity.has_borrowed_end) {
    ++borrowed_ends;
    has_foreign_time = has_foreign_time || activity.has_foreign_time;
    return;
  }
  keep_if_first(*this, activity.start_ms, duration_ms);
  durations_ms.push_back(static_cast<float>(duration_ms));
  if (duration_ms < long_duration_ms || std::max(activity.start_ms, duration_ms) < warm_up_ms) return;
  ++long_ones.count;
  long_ones.total_ms += duration_ms;
  long_ones.use += activity.use;
}

void ActivityRow::add(const ActivityRow& other) {
  count += other.count;
  for (const auto& [status, times] : other.statuses) statuses[status] += times;
  failures += other.failures;
  borrowed_ends += other.borrowed_ends;
  has_foreign_time = has_foreign_time || other.has_foreign_time;
  total_ms += other.total_ms;
  keep_if_first(*this, other.first_start_ms, other.first_duration_ms);
  durations_ms.insert(durations_ms.end(), other.durations_ms.begin(), other.durations_ms.end());
  long_ones.count += other.long_ones.count;
  long_ones.total_ms += other.long_ones.total_ms;
  long_ones.use += other.long_ones.use;
  overheads += other.overheads;
  use += other.use;
  for (const auto& [where, time_ms] : other.times_by_place_ms) add_time_at(*this, where, time_ms);
  for (const ChildTotals& child : other.children) {
    ChildTotals& sum = add_child_to_row(*this, child, child.runs.rbegin()->first);
    for (const auto& [number, times] : child.runs) sum.runs[number] += times;
  }
}

std::optional<uint64_t> ActivityRow::failed() const {
  const bool tells_failures = !statuses.empty() || kind == ActivityKind::statement;
  return tells_failures || failures > 0 ? std::optional(failures) : std::nullopt;
}

ActivityRows::ActivityRows(size_t limit, std::string_view overflow_name, std::string wanted)
    : limit_(limit),
      wanted_(std::move(wanted)),
      overflow_{.name = std::string(overflow_name), .naming = Naming::not_found, .is_overflow = true} {}

void ActivityRows::add(const Activity& activity) {
  ActivityRow& row = row_for(activity);
  if (activity.naming == Naming::routed) row.naming = Naming::routed;
  row.add(activity);
}

ActivityRow& ActivityRows::row_for(const Activity& activity) {
  if (const auto known = by_name_.find(activity.name); known != by_name_.end()) return rows_[known->second];
  if (rows_.size() == 2 * limit_) fold_to_limit();
  const size_t at = by_name_.try_emplace(row_key(activity.name, activity.kind), rows_.size()).first->second;
  if (at == rows_.size()) rows_.push_back({activity.name, activity.kind, activity.naming});
  if (by_name_.size() < 8 * limit_) by_name_.try_emplace(activity.name, at);
  return rows_[at];
}

void ActivityRows::fold_to_limit() {
  if (rows_.size() <= limit_) return;
  std::vector<std::pair<std::tuple<bool, bool, double, uint64_t>, ActivityRow*>> by_worth;
  for (ActivityRow& row : rows_) {
    const bool is_template = row.kind == ActivityKind::request && row.naming == Naming::routed &&
                             row.name.find('{') != std::string::npos;
    const bool is_wanted = !wanted_.empty() && row.is_named_like(wanted_);
    by_worth.push_back({{is_wanted, is_template, row.total_ms, row.count}, &row});
  }
  rank_by(by_worth, [](const auto& entry) { return entry.first; });

  std::vector<ActivityRow> kept;
  kept.reserve(2 * limit_);  // Growing would copy the rows.
  by_name_.clear();
  for (const auto& [worth, row] : by_worth) {
    if (kept.size() < limit_) {
      by_name_[row_key(row->name, row->kind)] = kept.size();
      kept.push_back(std::move(*row));
    } else {
      overflow_.kind = row->kind;
      overflow_.add(*row);
    }
  }
  rows_ = std::move(kept);
}

std::vector<ActivityRow> ActivityRows::finish() {
  fold_to_limit();
  if (overflow_.count > 0) rows_.push_back(std::move(overflow_));
  return std::move(rows_);
}

void rank_activity_rows(std::vector<ActivityRow>& rows) {
  for (ActivityRow& row : rows) {
    row.latencies = latencies_of(row.durations_ms);
    rank_by(row.children, &ChildTotals::total_ms);
    rank_by(row.callers, &ChildTotals::total_ms);
  }
  rank_by(rows, [](const ActivityRow& row) { return std::pair(row.total_ms, row.count); });
}

}  // namespace pvanalyze
