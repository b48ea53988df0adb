#include "pvanalyze/analysis/requests/request_table.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/analysis/requests/endpoint_names.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze {
namespace {

// Paths that no route took have a limit of their own, so that a scanner cannot crowd out the endpoints.
constexpr size_t most_activity_rows = 1000;
constexpr size_t most_not_found_rows = 100;

bool took_longer(const Activity& a, const Activity& b) {
  return a.duration_ms != b.duration_ms ? a.duration_ms > b.duration_ms : a.start_ms < b.start_ms;
}

void keep_if_first(ActivityRow& row, double start_ms, double duration_ms) {
  if (start_ms >= row.first_start_ms) return;
  row.first_start_ms = start_ms;
  row.first_duration_ms = duration_ms;
}

void merge_rows(ActivityRow& into, const ActivityRow& row) {
  into.count += row.count;
  for (const auto& [status, count] : row.statuses) into.statuses[status] += count;
  into.failures += row.failures;
  into.total_ms += row.total_ms;
  keep_if_first(into, row.first_start_ms, row.first_duration_ms);
  into.durations_ms.insert(into.durations_ms.end(), row.durations_ms.begin(), row.durations_ms.end());
  into.use += row.use;
  add_children(into.children, row.children);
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
    merge_rows(*route, row);
    row.count = 0;
  }
  std::erase_if(endpoints, [](const ActivityRow& row) { return row.count == 0; });
}

void rank_activity_rows(std::vector<ActivityRow>& rows) {
  for (ActivityRow& row : rows) {
    row.latencies = latencies_of(row.durations_ms);
    rank_by(row.children, &ChildTotals::total_ms);
    rank_by(row.callers, &ChildTotals::total_ms);
  }
  rank_by(rows, [](const ActivityRow& row) { return std::pair(row.total_ms, row.count); });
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

std::optional<uint64_t> ActivityRow::failed() const {
  return statuses.empty() && failures == 0 ? std::nullopt : std::optional(failures);
}

void RequestTable::add(Activity& activity) {
  if (!query_.window.contains(activity.start_ms)) return;
  if (activity.kind == ActivityKind::request && !activity.is_unfinished) add_as_caller(activity);
  if (!query_.name.empty() && !activity.is_named_like(query_.name)) return;
  if (activity.is_unfinished) {
    if (!activity.is_in_request || !query_.name.empty()) unfinished_.push_back(std::move(activity));
    return;
  }
  ActivityRow& row = row_for(activity);
  ++row.count;
  if (activity.status) ++row.statuses[*activity.status];
  if (activity.has_failed()) ++row.failures;
  if (!activity.duration_ms) return;
  row.total_ms += *activity.duration_ms;
  keep_if_first(row, activity.start_ms, *activity.duration_ms);
  row.durations_ms.push_back(static_cast<float>(*activity.duration_ms));
  row.use += activity.use;
  add_children(row.children, activity.children);
  keep_if_slow(activity);
}

ActivityRow& RequestTable::row_for(const Activity& activity) {
  HashMap<std::string, ActivityRow*>& spellings = rows_by_spelling_[index_of(activity.kind)];
  const auto known = spellings.find(activity.name);
  ActivityRow& row = known != spellings.end() ? *known->second : find_or_add_row(activity);
  if (row.is_overflow) return row;
  if (known == spellings.end() && spellings.size() < 4 * most_activity_rows) spellings[activity.name] = &row;
  if (activity.naming == Naming::routed) row.naming = Naming::routed;
  return row;
}

ActivityRow& RequestTable::find_or_add_row(const Activity& activity) {
  OrderedMap<std::string, ActivityRow>& rows = rows_[index_of(activity.kind)];
  const bool is_request = activity.kind == ActivityKind::request;
  const bool is_not_found = activity.naming == Naming::not_found;
  std::string key = fold_case(activity.name);
  const bool is_new = rows.find(key) == nullptr;
  const size_t taken = is_request ? endpoints_by_naming_[index_of(activity.naming)] : rows.size();
  if (is_new && taken >= (is_not_found ? most_not_found_rows : most_activity_rows)) {
    const std::string name = is_not_found ? "(other paths that were not found)" : "(others)";
    ActivityRow& rest = rows[name];
    if (rest.count == 0) rest = {name, activity.kind, Naming::not_found, true};
    return rest;
  }
  ActivityRow& row = rows[key];
  if (is_new) {
    row = {activity.name, activity.kind, activity.naming};
    if (is_request) ++endpoints_by_naming_[index_of(activity.naming)];
  }
  return row;
}

void RequestTable::add_as_caller(const Activity& request) {
  for (const ChildTotals& child : request.children) {
    if (callers_.size() < 2 * most_activity_rows || callers_.contains(child.name))
      add_child(callers_[child.name], request.name, request.kind, child.count, child.total_ms);
  }
}

void RequestTable::keep_if_slow(Activity& activity) {
  std::vector<Activity>& heap = activity.kind == ActivityKind::request ? slow_requests_ : slow_others_;
  if (heap.size() == query_.slowest) {
    if (heap.empty() || !took_longer(activity, heap.front())) return;
    std::pop_heap(heap.begin(), heap.end(), took_longer);
    heap.pop_back();
  }
  heap.push_back(std::move(activity));
  std::push_heap(heap.begin(), heap.end(), took_longer);
}

RequestTotals RequestTable::finish() {
  RequestTotals totals;
  const std::array lists{&totals.endpoints, &totals.outgoing, &totals.others};
  for (size_t kind = 0; kind < lists.size(); ++kind) {
    for (auto& [key, row] : rows_[kind]) {
      totals.has_overflow = totals.has_overflow || row.is_overflow;
      row.callers = std::move(callers_[row.name]);
      lists[kind]->push_back(std::move(row));
    }
  }
  merge_guesses(totals.endpoints);
  for (std::vector<ActivityRow>* const rows : lists) rank_activity_rows(*rows);

  std::vector<float> durations_ms;
  for (const ActivityRow& row : totals.endpoints) {
    totals.request_count += row.count;
    if (row.failed()) totals.failed = totals.failed.value_or(0) + row.failures;
    durations_ms.insert(durations_ms.end(), row.durations_ms.begin(), row.durations_ms.end());
  }
  totals.latencies = latencies_of(durations_ms);

  totals.slowest = std::move(slow_requests_.empty() ? slow_others_ : slow_requests_);
  totals.unfinished = std::move(unfinished_);
  rank_activities(totals.slowest, totals.endpoints);
  rank_activities(totals.unfinished, totals.endpoints);
  return totals;
}

}  // namespace pvanalyze
