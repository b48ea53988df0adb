#include "pvanalyze/analysis/requests/open_activities.h"

#include "pvanalyze/base/ranking.h"
#include "pvanalyze/schema/libraries/activity_id.h"

namespace pvanalyze {

namespace {

const OpenActivityPtr no_open_activity;

}  // namespace

OpenActivityPtr OpenActivities::open(const ActivityKey& key, ActivityKind kind, const Event& event) {
  constexpr size_t deepest_nesting = 32;
  const ActivityKey id_alone{key.process, key.id};
  const auto owner = by_id_.find(id_alone);
  const bool is_id_taken = owner != by_id_.end();
  if ((is_id_taken && owner->second->key_name == key.name) ||
      (!sharing_ids_.empty() && sharing_ids_.contains(key)))
    return nullptr;

  const OpenActivityPtr* parent = &nearest(key.process, event.context->related_activity);
  if (!*parent) {
    // Its own id has been looked up already.
    const Guid& id = event.context->activity;
    parent = &nearest(key.process,
                      is_id_taken ? id : libraries::parent_activity(id, key.process).value_or(Guid()));
  }
  if (*parent && (*parent)->depth == deepest_nesting) parent = &(*parent)->parent;

  OpenActivityPtr opened = new_activity();
  opened->activity.restart(kind, event);
  opened->parent = *parent;
  opened->depth = *parent ? (*parent)->depth + 1 : 0;
  opened->serial = ++opened_;
  opened->key_name = key.name;
  if (is_id_taken) {
    sharing_ids_.try_emplace(key, opened);
  } else {
    by_id_.try_emplace(id_alone, opened);
  }
  return opened;
}

OpenActivityPtr OpenActivities::new_activity() {
  // Threads hold on to an activity for a moment after its end, so the latest few are left alone.
  constexpr size_t left_alone = 16;
  while (ended_.size() > left_alone) {
    OpenActivityPtr spare = std::move(ended_.front());
    ended_.pop_front();
    if (spare.use_count() > 1) continue;
    spare->is_open = true;
    spare->method.clear();
    spare->route_values.reset();
    spare->logged_route.reset();
    return spare;
  }
  return std::make_shared<OpenActivity>();
}

OpenActivityPtr OpenActivities::remove(const ActivityKey& key) {
  auto* holder = &by_id_;
  auto found = by_id_.find(ActivityKey{key.process, key.id});
  if (found == by_id_.end() || found->second->key_name != key.name) {
    holder = &sharing_ids_;
    found = sharing_ids_.find(key);
    if (found == sharing_ids_.end()) return nullptr;
  }
  OpenActivityPtr removed = std::move(found.value());
  holder->erase(found);
  return removed;
}

const OpenActivityPtr& OpenActivities::nearest(ProcessId process, Guid id) const {
  while (!id.is_zero() && !by_id_.empty()) {
    if (const auto found = by_id_.find(ActivityKey{process, id}); found != by_id_.end()) return found->second;
    id = libraries::parent_activity(id, process).value_or(Guid());
  }
  return no_open_activity;
}

std::vector<OpenActivityPtr> OpenActivities::remove_all() {
  std::vector<OpenActivityPtr> all;
  all.reserve(size());
  for (const auto* const holder : {&by_id_, &sharing_ids_}) {
    for (const auto& [key, opened] : *holder) all.push_back(opened);
  }
  rank_by(all, [](const OpenActivityPtr& opened) { return opened->serial; });
  sharing_ids_.clear();
  by_id_.clear();
  return all;
}

}  // namespace pvanalyze
