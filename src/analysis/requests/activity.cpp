#include "pvanalyze/analysis/requests/activity.h"

#include <algorithm>
#include <array>

#include "pvanalyze/analysis/requests/endpoint_names.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/libraries/activity_id.h"

namespace pvanalyze {

const ActivityKindInfo& info_of(ActivityKind kind) {
  using Role = ActivityKindInfo::Role;
  static constexpr std::array<ActivityKindInfo, activity_kind_count> kinds{{
      {"request", "request", Role::none},
      {"outgoing", "call", Role::call},
      {"activity", "time", Role::child},
      {"statement", "run", Role::child},
      {"connection", "wait", Role::child},
      {"connection", "use", Role::none},
  }};
  return kinds.at(index_of(kind));
}

void Attributes::set(std::string_view key, std::string_view value) {
  std::erase_if(entries_, [key](const auto& entry) { return entry.first == key; });
  entries_.emplace_back(key, value);
}

std::optional<std::string_view> Attributes::find(std::string_view key) const {
  for (const auto& [known, value] : entries_) {
    if (known == key) return value;
  }
  return std::nullopt;
}

void TimeUse::add_long_visit(const ThreadVisit& visit) {
  constexpr size_t most_long_visits = 200;
  if (long_visits.size() < most_long_visits) long_visits.push_back(visit);
}

TimeUse& TimeUse::operator+=(const TimeUse& other) {
  unknown_ms += other.unknown_ms;
  gc_pause_ms += other.gc_pause_ms;
  lock_wait_ms += other.lock_wait_ms;
  for (const auto& [site, time_ms] : other.sampled_ms) sampled_ms[site] += time_ms;
  unsampled_ms += other.unsampled_ms;
  outgoing_ms += other.outgoing_ms;
  child_ms += other.child_ms;
  other_ms += other.other_ms;
  for (const auto& [site, count] : other.kernel_samples) kernel_samples[site] += count;
  tick_bytes += other.tick_bytes;
  sampled_bytes += other.sampled_bytes;
  for (const ThreadVisit& visit : other.long_visits) add_long_visit(visit);
  for (const auto& [site, count] : other.first_thread_samples) first_thread_samples[site] += count;
  add_awaits(awaits, other.awaits);
  return *this;
}

Overheads& Overheads::operator+=(const Overheads& other) {
  queued_ms += other.queued_ms;
  queued_calls += other.queued_calls;
  connections += other.connections;
  surplus_connections += other.surplus_connections;
  retries += other.retries;
  return *this;
}

ChildTotals& entry_for(std::vector<ChildTotals>& children, std::string_view name, ActivityKind kind) {
  constexpr size_t most_names = 64;
  const auto find = [&children, kind](std::string_view wanted) {
    return std::find_if(children.begin(), children.end(),
                        [&](const ChildTotals& entry) { return entry.kind == kind && entry.name == wanted; });
  };
  auto known = find(name);
  if (known == children.end() && children.size() >= most_names) {
    name = others_name;
    known = find(name);
  }
  return known != children.end() ? *known : children.emplace_back(ChildTotals{std::string(name), kind});
}

std::string status_text(int status) {
  constexpr auto grpc_names = std::to_array<std::string_view>(
      {"OK", "Cancelled", "Unknown", "InvalidArgument", "DeadlineExceeded", "NotFound", "AlreadyExists",
       "PermissionDenied", "ResourceExhausted", "FailedPrecondition", "Aborted", "OutOfRange",
       "Unimplemented", "Internal", "Unavailable", "DataLoss", "Unauthenticated"});
  return index_of(status) < grpc_names.size() ? std::string(grpc_names.at(index_of(status)))
                                              : std::to_string(status);
}

void Activity::restart(ActivityKind new_kind, const Event& event) {
  kind = new_kind;
  process = event.process;
  id = {};
  name.clear();
  naming = Naming::routed;
  path.clear();
  status.reset();
  threw = false;
  attributes.clear();
  start_ms = event.time_ms;
  duration_ms.reset();
  shares_id = has_borrowed_end = has_foreign_time = is_unfinished = is_in_request = false;
  where = {};
  overheads = {};
  use.awaits.clear();
  use = {.awaits = std::move(use.awaits)};
  children.clear();
  visits.clear();
  descendants.clear();
}

bool Activity::is_named_like(std::string_view wanted) const {
  return pvanalyze::is_named_like(name, kind, naming, wanted);
}

std::optional<std::string> Activity::id_text() const {
  if (id.is_zero() || shares_id || libraries::may_be_shared(id)) return std::nullopt;
  return libraries::activity_text(id, process);
}

bool is_named_like(std::string_view name, ActivityKind kind, Naming naming, std::string_view wanted) {
  return contains_ignoring_case(name, wanted) ||
         (kind == ActivityKind::request && naming == Naming::guessed && fits_route(name, wanted));
}

}  // namespace pvanalyze
