#include "pvanalyze/analysis/requests/request_table.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "pvanalyze/analysis/requests/endpoint_names.h"
#include "pvanalyze/base/ranking.h"

namespace pvanalyze {
namespace {

constexpr size_t most_activity_rows = 1000;
constexpr size_t most_not_found_rows = 100;

bool took_longer(const Activity& a, const Activity& b) {
  return a.duration_ms != b.duration_ms ? a.duration_ms > b.duration_ms : a.start_ms < b.start_ms;
}

bool is_of_connection(ActivityKind kind) {
  return kind == ActivityKind::connection_wait || kind == ActivityKind::connection_use;
}

// The only known route that a guessed name fits, if there is just one.
ActivityRow* route_of_guess(std::string_view guess, std::vector<ActivityRow>& endpoints) {
  ActivityRow* found = nullptr;
  for (ActivityRow& row : endpoints) {
    if (row.naming != Naming::routed || !fits_route(guess, row.name)) continue;
    if (found != nullptr) return nullptr;
    found = &row;
  }
  return found;
}

void merge_guesses(std::vector<ActivityRow>& endpoints) {
  for (ActivityRow& row : endpoints) {
    ActivityRow* const route = row.naming == Naming::guessed ? route_of_guess(row.name, endpoints) : nullptr;
    if (route == nullptr) continue;
    route->add(row);
    row.count = 0;
  }
  std::erase_if(endpoints, [](const ActivityRow& row) { return row.count == 0; });
}

void add_callers(std::vector<ActivityRow>& rows, const std::vector<ActivityRow>& endpoints) {
  HashMap<std::string_view, ActivityRow*> by_name;
  for (ActivityRow& row : rows) by_name[row.name] = &row;
  for (const ActivityRow& endpoint : endpoints) {
    for (const ChildTotals& child : endpoint.children) {
      const auto row = by_name.find(child.name);
      if (row == by_name.end() || row->second->kind != child.kind) continue;
      ChildTotals& caller = row->second->callers.emplace_back(child);
      caller.name = endpoint.name;
      caller.kind = endpoint.kind;
    }
  }
}

void rank_activities(std::vector<Activity>& activities, std::vector<ActivityRow>& endpoints) {
  std::stable_sort(activities.begin(), activities.end(), took_longer);
  HashMap<std::string, const ActivityRow*> routes;
  for (Activity& activity : activities) {
    rank_by(activity.children, &ChildTotals::total_ms);
    if (activity.kind != ActivityKind::request || activity.naming != Naming::guessed) continue;
    if (!routes.contains(activity.name)) routes[activity.name] = route_of_guess(activity.name, endpoints);
    if (const ActivityRow* const route = routes[activity.name]) activity.name = route->name;
  }
}

void sum_up_endpoints(RequestTotals& totals) {
  std::vector<float> durations_ms;
  for (const ActivityRow& row : totals.endpoints) {
    totals.request_count += row.count;
    if (row.failed()) totals.failed = totals.failed.value_or(0) + row.failures;
    durations_ms.insert(durations_ms.end(), row.durations_ms.begin(), row.durations_ms.end());
  }
  totals.latencies = latencies_of(durations_ms);
}

}  // namespace

uint64_t RequestTotals::unfinished_requests() const {
  return static_cast<uint64_t>(std::count_if(unfinished.begin(), unfinished.end(), [](const Activity& one) {
    return one.kind == ActivityKind::request;
  }));
}

ChildTotals RequestTotals::sum_of(ActivityKind kind) const {
  ChildTotals sum{.kind = kind};
  for (const ActivityRow& row : kind == ActivityKind::outgoing ? outgoing : statements) {
    sum.count += row.count;
    sum.total_ms += row.total_ms;
    sum.failures += row.failures;
  }
  return sum;
}

ChildTotals RequestTotals::sum_within_endpoints(ActivityKind kind) const {
  ChildTotals sum{.kind = kind};
  for (const ActivityRow& endpoint : endpoints) {
    for (const ChildTotals& child : endpoint.children) {
      if (child.kind != kind) continue;
      sum.count += child.count;
      sum.total_ms += child.total_ms;
      sum.failures += child.failures;
    }
  }
  return sum;
}

AwaitSums RequestTotals::awaits() const {
  AwaitSums sums;
  for (const ActivityRow& row : endpoints) add_awaits(sums, row.use.awaits);
  for (const Activity& one : unfinished) add_awaits(sums, one.use.awaits);
  return sums;
}

RequestTable::RequestTable(RequestQuery query)
    : query_(std::move(query)),
      rows_(activity_kind_count, ActivityRows(most_activity_rows, others_name, query_.name)),
      not_found_(most_not_found_rows, "(other paths that were not found)", query_.name) {}

bool RequestTable::is_wanted(const Activity& activity) const {
  return query_.name.empty() || activity.is_named_like(query_.name);
}

void RequestTable::add(Activity& activity) {
  if (!query_.window.contains(activity.start_ms)) return;
  has_kind_.at(index_of(activity.kind)) = true;
  if (is_of_connection(activity.kind)) return rows_[index_of(activity.kind)].add(activity);
  if (activity.is_unfinished) {
    if (is_wanted(activity) && (!activity.is_in_request || !query_.name.empty()))
      unfinished_.push_back(std::move(activity));
    return;
  }
  (activity.naming == Naming::not_found ? not_found_ : rows_[index_of(activity.kind)]).add(activity);
  if (query_.slowest > 0 && activity.duration_ms && !activity.has_borrowed_end && is_wanted(activity))
    keep_if_slow(activity);
}

void RequestTable::keep_if_slow(Activity& activity) {
  std::vector<Activity>& heap = activity.kind == ActivityKind::request ? slow_requests_ : slow_others_;
  if (heap.size() == query_.slowest) {
    if (!took_longer(activity, heap.front())) return;
    std::pop_heap(heap.begin(), heap.end(), took_longer);
    heap.pop_back();
  }
  heap.push_back(std::move(activity));
  std::push_heap(heap.begin(), heap.end(), took_longer);
}

void RequestTable::keep_wanted_rows(RequestTotals& totals) const {
  const auto is_unwanted = [this](const ActivityRow& row) { return !row.is_named_like(query_.name); };
  for (auto* const rows : {&totals.endpoints, &totals.outgoing, &totals.others})
    std::erase_if(*rows, is_unwanted);
  HashMap<std::string_view, bool> children;
  for (const ActivityRow& endpoint : totals.endpoints) {
    for (const ChildTotals& child : endpoint.children) children[child.name] = true;
  }
  std::erase_if(totals.statements,
                [&](const ActivityRow& row) { return is_unwanted(row) && !children.contains(row.name); });
}

RequestTotals RequestTable::finish() {
  const auto rows_of = [this](ActivityKind kind) { return rows_[index_of(kind)].finish(); };
  RequestTotals totals{rows_of(ActivityKind::request), rows_of(ActivityKind::outgoing),
                       rows_of(ActivityKind::other), rows_of(ActivityKind::statement)};
  for (ActivityRow& row : not_found_.finish()) totals.endpoints.push_back(std::move(row));
  for (const ActivityRow& row : rows_of(ActivityKind::connection_wait)) totals.connection_waits.add(row);
  for (const ActivityRow& row : rows_of(ActivityKind::connection_use)) totals.connection_uses.add(row);
  totals.has_kind = has_kind_;
  totals.tells_failed_calls = std::any_of(totals.outgoing.begin(), totals.outgoing.end(),
                                          [](const ActivityRow& row) { return row.failed().has_value(); });
  merge_guesses(totals.endpoints);
  for (auto* const rows : {&totals.outgoing, &totals.others, &totals.statements})
    add_callers(*rows, totals.endpoints);

  totals.slowest = std::move(slow_requests_.empty() ? slow_others_ : slow_requests_);
  totals.unfinished = std::move(unfinished_);
  rank_activities(totals.slowest, totals.endpoints);
  rank_activities(totals.unfinished, totals.endpoints);

  if (!query_.name.empty()) keep_wanted_rows(totals);
  for (auto* const rows : {&totals.endpoints, &totals.outgoing, &totals.others, &totals.statements}) {
    rank_activity_rows(*rows);
    totals.has_overflow = totals.has_overflow ||
                          std::any_of(rows->begin(), rows->end(), std::mem_fn(&ActivityRow::is_overflow));
  }
  sum_up_endpoints(totals);
  return totals;
}

}  // namespace pvanalyze
