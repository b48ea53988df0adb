#include "pvanalyze/analysis/requests/activity_selection.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/analysis/exceptions/exceptions.h"
#include "pvanalyze/analysis/memory/allocations_subject.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/clr/thread_events.h"
#include "pvanalyze/schema/libraries/activity_id.h"
#include "pvanalyze/schema/libraries/task_events.h"

namespace pvanalyze {
namespace {

bool carries_its_activity(const EventType& type) {
  return topics::allocations.is_about(type, {}) || reports_exceptions(type) ||
         clr::ContentionStart::matches(type) || clr::ContentionStop::matches(type) ||
         libraries::TaskWaitBegin::matches(type);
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

bool is_within(const std::vector<Window>* times, double time_ms) {
  if (times == nullptr) return false;
  const auto time = std::partition_point(times->begin(), times->end(),
                                         [time_ms](const Window& one) { return one.to_ms < time_ms; });
  return time != times->end() && time->contains(time_ms);
}

}  // namespace

ActivitySelection::ActivitySelection(Dispatcher& first_pass, std::string wanted)
    : wanted_(std::move(wanted)),
      tracker_(first_pass, {.keeps_visits = true},
               [this](const Activity& activity) { add_if_wanted(activity); }) {}

void ActivitySelection::add_if_wanted(const Activity& activity) {
  if (activity.id.is_zero() || activity.shares_id) return;
  if (!activity.is_named_like(wanted_) && !equals_ignoring_case(activity.id_text().value_or(""), wanted_))
    return;
  ++count_;
  // Work can outlive the activity that began it, but an id may then be another's.
  const Window life{activity.start_ms, activity.start_ms + activity.duration_ms.value_or(0)};
  const auto add_id = [&](const Guid& id) {
    ids_[ActivityKey{activity.process, id}].push_back(libraries::may_be_shared(id) ? life : Window());
  };
  add_id(activity.id);
  for (const Guid& id : activity.descendants) add_id(id);
  for (const ThreadVisit& visit : activity.visits)
    visits_[visit.thread].push_back({visit.begin_ms, visit.end_ms});
}

void ActivitySelection::finish(double duration_ms) {
  evidence_ = tracker_.finish(duration_ms);
  for (auto& [id, times] : ids_) merge_overlaps(times);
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
    for (std::optional<Guid> id = event.context->activity; id; id = libraries::outer_activity(*id)) {
      if (is_within(ids_.find(ActivityKey{event.process, *id}), event.time_ms)) return true;
    }
    return false;
  }
  return is_within(visits_.find(event.thread_key()), event.time_ms);
}

}  // namespace pvanalyze
