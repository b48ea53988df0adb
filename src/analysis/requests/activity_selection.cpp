#include "pvanalyze/analysis/requests/activity_selection.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/analysis/exceptions/exceptions.h"
#include "pvanalyze/analysis/memory/allocations_subject.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/clr/thread_events.h"
#include "pvanalyze/schema/libraries/activity_id.h"

namespace pvanalyze {
namespace {

bool carries_its_activity(const EventType& type) {
  return topics::allocations.is_about(type, {}) || reports_exceptions(type) ||
         clr::ContentionStart::matches(type) || clr::ContentionStop::matches(type);
}

void merge_overlaps(std::vector<Window>& times) {
  sort_by(times, &Window::from_ms);
  std::vector<Window> merged;
  for (const Window& time : times) {
    if (merged.empty() || time.from_ms > merged.back().to_ms) merged.push_back(time);
    merged.back().to_ms = std::max(merged.back().to_ms, time.to_ms);
  }
  times = std::move(merged);
}

}  // namespace

ActivitySelection::ActivitySelection(Dispatcher& first_pass, std::string wanted)
    : wanted_(std::move(wanted)),
      tracker_(first_pass, {.keeps_visits = true},
               [this](const Activity& activity) { add_if_wanted(activity); }) {}

void ActivitySelection::add_if_wanted(const Activity& activity) {
  if (activity.id.is_zero()) return;
  if (!activity.is_named_like(wanted_) && !equals_ignoring_case(activity.id_text().value_or(""), wanted_))
    return;
  ++count_;
  ids_[ActivityKey{activity.process, activity.id}] = true;
  for (const Guid& id : activity.descendants) ids_[ActivityKey{activity.process, id}] = true;
  for (const ThreadVisit& visit : activity.visits)
    visits_[visit.thread].push_back({visit.begin_ms, visit.end_ms});
}

void ActivitySelection::finish(double duration_ms) {
  evidence_ = tracker_.finish(duration_ms);
  for (auto& [thread, times] : visits_) merge_overlaps(times);
}

// It subscribes only so that the source fills in the ids.
void ActivitySelection::join(Dispatcher& second_pass) {
  second_pass.subscribe([this](const EventType& type) -> std::optional<Dispatcher::Subscription> {
    goes_by_id_.resize(std::max<size_t>(goes_by_id_.size(), type.index + size_t{1}));
    goes_by_id_[type.index] = carries_its_activity(type);
    if (!goes_by_id_[type.index]) return std::nullopt;
    return Dispatcher::Subscription{[](const Event& /*event*/) {},
                                    {.delivery = Delivery::each, .context = true}};
  });
}

bool ActivitySelection::contains(const Event& event) const {
  if (goes_by_id_.at(event.type->index)) {
    for (std::optional<Guid> id = event.context->activity; id;
         id = libraries::parent_activity(*id, event.process)) {
      if (ids_.contains(ActivityKey{event.process, *id})) return true;
    }
    return false;
  }
  const std::vector<Window>* const times = visits_.find(event.thread_key());
  if (times == nullptr) return false;
  const auto time = std::partition_point(times->begin(), times->end(),
                                         [&event](const Window& one) { return one.to_ms < event.time_ms; });
  return time != times->end() && time->contains(event.time_ms);
}

}  // namespace pvanalyze
