#include "pvanalyze/analysis/requests/activity.h"

#include <algorithm>

#include "pvanalyze/analysis/requests/endpoint_names.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/libraries/activity_id.h"

namespace pvanalyze {

TimeUse& TimeUse::operator+=(const TimeUse& other) {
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
  return *this;
}

void add_child(std::vector<ChildTotals>& children, std::string_view name, ActivityKind kind, uint64_t count,
               double total_ms) {
  constexpr size_t most_names = 32;
  const auto known = std::find_if(children.begin(), children.end(),
                                  [name](const ChildTotals& entry) { return entry.name == name; });
  if (known != children.end()) {
    known->count += count;
    known->total_ms += total_ms;
  } else if (children.size() < most_names) {
    children.push_back({std::string(name), kind, count, total_ms});
  }
}

void add_children(std::vector<ChildTotals>& children, const std::vector<ChildTotals>& others) {
  for (const auto& [name, kind, count, total_ms] : others) add_child(children, name, kind, count, total_ms);
}

void Activity::restart(ActivityKind new_kind, const Event& event) {
  kind = new_kind;
  process = event.process;
  id = event.context->activity;
  name.clear();
  naming = Naming::routed;
  path.clear();
  status.reset();
  threw = false;
  start_ms = event.time_ms;
  duration_ms.reset();
  is_unfinished = false;
  is_in_request = false;
  children.clear();
  visits.clear();
  descendants.clear();
}

bool Activity::is_named_like(std::string_view text) const {
  return contains_ignoring_case(name, text) ||
         (kind == ActivityKind::request && naming == Naming::guessed && fits_route(name, text));
}

std::optional<std::string> Activity::id_text() const {
  if (id.is_zero()) return std::nullopt;
  return libraries::activity_text(id, process);
}

}  // namespace pvanalyze
