#include "pvanalyze/analysis/requests/open_activities.h"

#include <utility>

#include "pvanalyze/schema/libraries/activity_id.h"

namespace pvanalyze {
namespace {

const OpenActivityPtr no_open_activity;

}  // namespace

Token::Token(ProcessId process, EventPair pair, Bytes text)
    : hashes{hash_of(process, pair, Hash()(as_chars(text))), hash_of(pair, process)} {
  for (const uint8_t byte : text) hashes[1] = (hashes[1] ^ byte) * 0x100000001B3;
}

OpenActivity* enclosing(OpenActivity* open, ActivityKind kind) {
  while (open != nullptr && (!open->is_open() || open->activity.kind != kind)) open = open->parent.get();
  return open;
}

OpenActivityPtr OpenActivities::add(const Event& event, ActivityKind kind, EventPair pair, bool owns_id) {
  constexpr size_t deepest_nesting = 32;
  OpenActivityPtr opened = new_activity();
  opened->activity.restart(kind, event);
  opened->pair = pair;
  opened->parent = parent_for(event, owns_id);
  if (opened->parent && opened->parent->depth == deepest_nesting) opened->parent = opened->parent->parent;
  opened->depth = opened->parent ? opened->parent->depth + 1 : 0;
  opened->serial = ++added_;
  opened->slot = all_.size();
  all_.push_back(opened);

  if (!owns_id || event.context->activity.is_zero()) return opened;
  opened->activity.id = event.context->activity;
  std::vector<OpenActivityPtr>& holders = by_id_[ActivityKey{event.process, opened->activity.id}];
  if (!holders.empty() && holders.back()->pair == pair)
    holders.back()->activity.shares_id = opened->activity.shares_id = true;
  holders.push_back(opened);
  return opened;
}

const OpenActivityPtr& OpenActivities::parent_for(const Event& event, bool owns_id) const {
  const EventContext& ids = *event.context;
  if (!owns_id) return nearest(event.process, ids.activity);
  if (!ids.related_activity.is_zero()) return nearest(event.process, ids.related_activity);
  return nearest(event.process, libraries::outer_activity(ids.activity).value_or(Guid()));
}

void OpenActivities::add_token(const OpenActivityPtr& opened, const Token& token) {
  if (by_token_.try_emplace(token, opened).second) opened->tokens.push_back(token);
}

void OpenActivities::end(OpenActivity& opened) {
  opened.state = OpenActivity::State::ended;
  const auto holders = by_id_.find(ActivityKey{opened.activity.process, opened.activity.id});
  if (holders == by_id_.end()) return;
  std::erase_if(holders.value(),
                [&opened](const OpenActivityPtr& holder) { return holder.get() == &opened; });
  if (holders->second.empty()) by_id_.erase(holders);
}

void OpenActivities::remove(OpenActivityPtr ended) {
  ended->state = OpenActivity::State::reported;
  for (const Token& token : ended->tokens) by_token_.erase(token);
  all_.back()->slot = ended->slot;
  std::swap(all_[ended->slot], all_.back());
  all_.pop_back();
  removed_.push_back(std::move(ended));
}

OpenActivityPtr OpenActivities::new_activity() {
  // Threads hold on to an activity for a moment after its end, so the latest few are left alone.
  constexpr size_t left_alone = 16;
  while (removed_.size() > left_alone) {
    OpenActivityPtr spare = std::move(removed_.front());
    removed_.pop_front();
    if (spare.use_count() > 1) continue;
    spare->state = OpenActivity::State::open;
    spare->tokens.clear();
    spare->answered_ms.reset();
    spare->failed_call.clear();
    return spare;
  }
  return std::make_shared<OpenActivity>();
}

std::span<const OpenActivityPtr> OpenActivities::with_id(ProcessId process, const Guid& id) const {
  const auto holders = by_id_.find(ActivityKey{process, id});
  return holders == by_id_.end() ? std::span<const OpenActivityPtr>() : std::span(holders->second);
}

const OpenActivityPtr& OpenActivities::with_token(const Token& token) const {
  const auto found = by_token_.find(token);
  return found == by_token_.end() ? no_open_activity : found->second;
}

const OpenActivityPtr& OpenActivities::nearest(ProcessId process, Guid id) const {
  while (!id.is_zero() && !by_id_.empty()) {
    const std::span<const OpenActivityPtr> holders = with_id(process, id);
    if (!holders.empty()) return holders.back()->activity.shares_id ? holders.back()->parent : holders.back();
    id = libraries::outer_activity(id).value_or(Guid());
  }
  return no_open_activity;
}

}  // namespace pvanalyze
