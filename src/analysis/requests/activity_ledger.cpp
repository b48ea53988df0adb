#include "pvanalyze/analysis/requests/activity_ledger.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "pvanalyze/analysis/requests/request_names.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze {
namespace {

constexpr size_t most_open_activities = 200'000;
constexpr size_t most_open_with_one_id = 1000;

void confuse_ends(Activity& one, Activity& other) {
  one.has_borrowed_end = other.has_borrowed_end = true;
  // A request has no name yet.
  if (one.kind == ActivityKind::request ? one.path != other.path : one.name != other.name)
    one.has_foreign_time = other.has_foreign_time = true;
}

void add_to_ancestors(OpenActivity& opened) {
  Activity& activity = opened.activity;
  for_each_enclosing(opened.parent.get(), [&activity](OpenActivity& ancestor) {
    activity.is_in_request = activity.is_in_request || ancestor.activity.kind == ActivityKind::request;
    if (info_of(activity.kind).role == ActivityKindInfo::Role::none) return;
    ChildTotals& child = entry_for(ancestor.activity.children, activity.name, activity.kind);
    ++child.count;
    child.total_ms += activity.duration_ms.value_or(0);
    child.has_foreign_time = child.has_foreign_time || activity.has_foreign_time;
    if (activity.has_failed()) ++child.failures;
    child.where = activity.where;
  });
}

}  // namespace

ActivityLedger::ActivityLedger(Dispatcher& events, TrackingOptions options, Listener listener)
    : remarks_(events.remarks()), options_(options), listener_(std::move(listener)), recording_end_(events) {
  if (options.sites != nullptr || options.keeps_visits)
    splitter_.emplace(events, open_, options.sites, options.keeps_visits);
  if (options.sites != nullptr)
    awaits_.emplace(events, *options.sites, [this](const Await& await) { add_await(await); });
}

Interest ActivityLedger::interest_in_callers() const {
  return {.delivery = delivery_for(options_.sites), .scope = Scope::whole_trace, .context = true};
}

OpenActivityPtr ActivityLedger::start(const Event& event, ActivityKind kind, EventPair pair) {
  OpenActivityPtr opened = add(event, kind, pair, true);
  const Guid& id = opened->activity.id;
  evidence_.has_ids = evidence_.has_ids || !id.is_zero();
  evidence_.has_shared_ids = evidence_.has_shared_ids || opened->activity.shares_id;
  if (splitter_) splitter_->start(opened, event);
  if (options_.keeps_visits) {
    for_each_enclosing(opened->parent.get(),
                       [&id](OpenActivity& ancestor) { ancestor.activity.descendants.push_back(id); });
  }
  return opened;
}

OpenActivityPtr ActivityLedger::start_within(const Event& event, ActivityKind kind, EventPair pair) {
  OpenActivityPtr opened = add(event, kind, pair, false);
  if (splitter_) splitter_->start(opened, event);
  return opened;
}

OpenActivityPtr ActivityLedger::add_ended(const Event& event, ActivityKind kind, double duration_ms) {
  OpenActivityPtr ended = add(event, kind, EventPair::first_other, false);
  Activity& activity = ended->activity;
  activity.duration_ms = activity.use.unknown_ms = std::max(0.0, duration_ms);
  activity.start_ms = std::max(0.0, event.time_ms - duration_ms);
  open_.end(*ended);
  note_awaits(*ended, event.thread_key());
  return ended;
}

OpenActivityPtr ActivityLedger::add(const Event& event, ActivityKind kind, EventPair pair, bool owns_id) {
  recording_end_.note(event.time_ms);
  make_room(event);
  return open_.add(event, kind, pair, owns_id);
}

void ActivityLedger::make_room(const Event& event) {
  const std::span<const OpenActivityPtr> holders = open_.with_id(event.process, event.context->activity);
  if (holders.size() < most_open_with_one_id && open_.all().size() < most_open_activities) return;
  // Any one will do, but not always the same place: a lost stop would hold the others for ever.
  const OpenActivityPtr& victim = holders.size() < most_open_with_one_id
                                      ? open_.all()[given_up_++ % open_.all().size()]
                                      : holders.front();
  if (victim->is_open()) {
    remarks_.warn(
        "tooManyActivities",
        fmt::format("more than {} activities were open at once, or {} with one id; some are counted "
                    "but not timed",
                    grouped(most_open_activities), grouped(most_open_with_one_id)));
  }
  report(victim);
}

void ActivityLedger::add_token(const OpenActivityPtr& opened, const Token& token) {
  if (const OpenActivityPtr& earlier = open_.with_token(token); earlier && earlier != opened) report(earlier);
  if (opened->state != OpenActivity::State::reported) open_.add_token(opened, token);
}

void ActivityLedger::note_caller(OpenActivity& opened, const Event& start) const {
  if (options_.sites != nullptr)
    opened.activity.where.start = Origin{{start.process}, options_.sites->origin_of(start).site};
}

OpenActivityPtr ActivityLedger::first_with_id(const Event& event, EventPair pair) const {
  for (const OpenActivityPtr& holder : open_.with_id(event.process, event.context->activity)) {
    if (holder->pair == pair) return holder;
  }
  return nullptr;
}

OpenActivityPtr ActivityLedger::guess_stopped(const Event& event, EventPair pair) {
  OpenActivityPtr first = first_with_id(event, pair);
  if (!first || !first->activity.shares_id) return first;
  for (const OpenActivityPtr& holder : open_.with_id(event.process, event.context->activity)) {
    if (holder->pair == pair && holder != first) confuse_ends(first->activity, holder->activity);
  }
  return first;
}

void ActivityLedger::end(const OpenActivityPtr& opened, const Event& event) {
  if (!opened->is_open()) return;
  recording_end_.note(event.time_ms);
  end_at(*opened, event.time_ms);
  if (opened->activity.kind != ActivityKind::request) note_awaits(*opened, event.thread_key());
}

void ActivityLedger::end_at(OpenActivity& opened, double time_ms) {
  for (OpenActivityPtr& child : std::exchange(opened.postponed, {})) report(std::move(child));
  Activity& activity = opened.activity;
  activity.duration_ms = std::max(0.0, time_ms - activity.start_ms);
  if (splitter_) splitter_->stop(opened, time_ms);
  if (activity.shares_id) activity.use = {.unknown_ms = *activity.duration_ms};
  open_.end(opened);
}

void ActivityLedger::note_awaits(OpenActivity& ended, ThreadKey thread) {
  const Await* const resumed = awaits_ ? awaits_->resumed_on(thread) : nullptr;
  if (resumed == nullptr) return;
  const OpenActivity* const request = enclosing(ended.parent.get(), ActivityKind::request);
  const bool is_awaited = resumed->start_ms >= ended.activity.start_ms;
  if (request_of(*resumed) != request || (request == nullptr && !is_awaited)) return;
  ended.activity.where.awaits = resumed->path;
  ended.activity.where.is_awaited = is_awaited;
}

void ActivityLedger::postpone(const OpenActivityPtr& ended) {
  if (!ended->parent || !ended->parent->is_open()) return;
  std::vector<OpenActivityPtr>& siblings = ended->parent->postponed;
  while (!siblings.empty() && siblings.back()->state == OpenActivity::State::reported) siblings.pop_back();
  siblings.push_back(ended);
}

void ActivityLedger::report(OpenActivityPtr opened) {
  if (opened->state == OpenActivity::State::reported) return;
  Activity& activity = opened->activity;
  if (opened->is_open()) {
    end_at(*opened, activity.start_ms);
    activity.duration_ms.reset();
    evidence_.has_unpaired = evidence_.has_unpaired || !opened->can_be_stopped();
  }
  if (activity.kind == ActivityKind::request) {
    name_request(activity);
    evidence_.has_statuses = evidence_.has_statuses || activity.status.has_value();
  }
  add_to_ancestors(*opened);
  listener_(activity);
  open_.remove(std::move(opened));
}

void ActivityLedger::stop(const OpenActivityPtr& opened, const Event& event) {
  end(opened, event);
  report(opened);
}

OpenActivity* ActivityLedger::request_of(const Await& await) const {
  return enclosing(open_.nearest(await.thread.process, await.activity).get(), ActivityKind::request);
}

void ActivityLedger::add_await(const Await& await) {
  recording_end_.note(await.start_ms);
  if (OpenActivity* const request = request_of(await)) {
    request->activity.use.awaits[await.path] += await.sum;
  } else if (options_.window.contains(await.start_ms)) {
    evidence_.other_awaits[await.path] += await.sum;
  }
}

ActivityEvidence ActivityLedger::finish(double duration_ms) {
  const double end_ms = recording_end_.time_ms(duration_ms);
  if (awaits_) awaits_->finish(end_ms);
  // The latest first, so that children come before their parents.
  std::vector<OpenActivityPtr> left = open_.all();
  rank_by(left, [](const OpenActivityPtr& opened) { return opened->serial; });
  for (OpenActivityPtr& opened : left) {
    if (opened->is_open() && opened->can_be_stopped()) {
      opened->activity.is_unfinished = true;
      end_at(*opened, end_ms);
    }
    report(std::move(opened));
  }
  if (splitter_) evidence_.time = splitter_->evidence();
  evidence_.has_awaits = awaits_ && awaits_->has_any();
  return std::move(evidence_);
}

}  // namespace pvanalyze
