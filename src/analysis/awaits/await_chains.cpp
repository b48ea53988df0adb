#include "pvanalyze/analysis/awaits/await_chains.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/schema/libraries/task_events.h"

namespace pvanalyze {
namespace {

constexpr size_t most_open_awaits = 1'000'000;
constexpr size_t most_await_links = 2'000'000;
constexpr size_t deepest_await_chain = 100;

// A chain is made from the inside out, as the methods return. An await that joins it later than this is of a
// task that had been running on its own.
constexpr double longest_unwinding_ms = 5;

}  // namespace

AwaitSum& AwaitSum::operator+=(const AwaitSum& other) {
  count += other.count;
  own_ms += other.own_ms;
  unfinished += other.unfinished;
  return *this;
}

void add_awaits(AwaitSums& sums, const AwaitSums& others) {
  for (const auto& [path, sum] : others) sums[path] += sum;
}

AwaitChains::AwaitChains(Dispatcher& events, CallSites& sites, Listener listener)
    : remarks_(events.remarks()), listener_(std::move(listener)) {
  links_.intern(Link{AwaitPath::none, SiteId{UINT32_MAX}});  // It takes the number of AwaitPath::none.
  events.on<libraries::TaskWaitBegin>(
      [this, &sites](const Event& event, const libraries::TaskWaitBegin& wait) {
        if (!wait.is_await()) return;
        begin({event.process, wait.task}, {sites.origin_of(event), event.context->activity,
                                           wait.waiting_task.value_or(0), event.time_ms});
      },
      {.delivery = Delivery::with_stack, .scope = Scope::whole_trace, .context = true});
  events.on<libraries::TaskWaitEnd>(
      [this](const Event& event, const libraries::TaskWaitEnd& wait) {
        end(event, {event.process, wait.task});
      },
      whole_trace);
}

void AwaitChains::begin(const TaskKey& awaited, OpenAwait await) {
  if (open_count_ == most_open_awaits) {
    return remarks_.warn(
        "tooManyActivities",
        fmt::format("more than {} awaits were open at once; those that began then are left out",
                    grouped(most_open_awaits)));
  }
  ++open_count_;
  await.serial = begun_++;
  if (!open_.try_emplace(awaited, await).second) behind_[awaited].push_back(await);
}

void AwaitChains::end(const Event& event, const TaskKey& awaited) {
  const auto found = open_.find(awaited);
  if (found == open_.end()) return;
  const OpenAwait await = found->second;
  --open_count_;
  if (const auto others = behind_.find(awaited); others == behind_.end()) {
    open_.erase(found);
  } else {
    found.value() = others->second.front();
    others.value().pop_front();
    if (others->second.empty()) behind_.erase(others);
  }
  count_in_outer(await, event.time_ms, false);
  resumed_[event.thread_key()] = tell(await, event.time_ms, false);
}

const AwaitChains::OpenAwait* AwaitChains::outer_of(const OpenAwait& await) const {
  const auto outer = open_.find(await.outer_key());
  return outer == open_.end() ? nullptr : &outer->second;
}

void AwaitChains::count_in_outer(const OpenAwait& await, double end_ms, bool is_unfinished) {
  const auto outer = open_.find(await.outer_key());
  if (outer == open_.end()) return;
  outer.value().inner_ms += std::max(0.0, end_ms - std::max(await.start_ms, outer->second.start_ms));
  if (is_unfinished) outer.value().has_open_inner = true;
}

Await AwaitChains::tell(const OpenAwait& await, double end_ms, bool is_unfinished) {
  const double length_ms = end_ms - await.start_ms;
  const double own_share = length_ms > await.inner_ms ? 1 - await.inner_ms / length_ms : 0;
  Await told{await.origin.thread, await.activity, await.start_ms, extend(AwaitPath::none, await.origin)};
  double from_ms = await.start_ms;
  const OpenAwait* outer = outer_of(await);
  for (size_t depth = 1; outer != nullptr && depth < deepest_await_chain; ++depth, outer = outer_of(*outer)) {
    if (outer->start_ms > from_ms + longest_unwinding_ms) {
      told.sum.own_ms = own_share * (outer->start_ms - from_ms);
      listener_(told);
      from_ms = outer->start_ms;
    }
    told.path = extend(told.path, outer->origin);
  }
  told.sum = {1, own_share * std::max(0.0, end_ms - from_ms),
              is_unfinished && !await.has_open_inner ? 1U : 0U};
  listener_(told);
  return told;
}

AwaitPath AwaitChains::extend(AwaitPath inner, const Origin& origin) {
  if (links_.size() < most_await_links || inner == AwaitPath::none)
    return links_.intern(Link{inner, origin.site, origin.thread.process});
  remarks_.note("there were too many different chains of awaits; the later ones lack their callers");
  return inner;
}

const Await* AwaitChains::resumed_on(ThreadKey thread) const {
  const auto found = resumed_.find(thread);
  return found == resumed_.end() ? nullptr : &found->second;
}

void AwaitChains::finish(double end_ms) {
  std::vector<const OpenAwait*> unfinished;
  for (const auto& [awaited, await] : open_) unfinished.push_back(&await);
  for (const auto& [awaited, others] : behind_) {
    for (const OpenAwait& await : others) unfinished.push_back(&await);
  }
  sort_by(unfinished, &OpenAwait::serial);
  for (const OpenAwait* const await : unfinished) count_in_outer(*await, end_ms, true);
  for (const OpenAwait* const await : unfinished) tell(*await, end_ms, true);
}

std::vector<Origin> AwaitChains::origins_of(AwaitPath path) const {
  std::vector<Origin> origins;
  for (; path != AwaitPath::none; path = links_[path].inner)
    origins.push_back({{links_[path].process}, links_[path].site});
  std::reverse(origins.begin(), origins.end());
  return origins;
}

}  // namespace pvanalyze
