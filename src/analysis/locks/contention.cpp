#include "pvanalyze/analysis/locks/contention.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "pvanalyze/analysis/stacks/recording_work.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/schema/clr/process_events.h"
#include "pvanalyze/schema/clr/thread_events.h"

namespace pvanalyze {
namespace {

struct LockKey {
  ProcessId process;
  uint64_t id;

  bool operator==(const LockKey&) const = default;
  size_t hash() const { return hash_of(process, id); }
};

std::vector<OriginWeight> listed_origins(const OrderedMap<Origin, Weight>& weights) {
  std::vector<OriginWeight> origins;
  for (const auto& [origin, weight] : weights) origins.push_back({origin, weight});
  return origins;
}

template <class Key>
std::vector<std::pair<Key, WaitTotals>> longest_first(const OrderedMap<Key, WaitTotals>& totals) {
  std::vector<std::pair<Key, WaitTotals>> rows(totals.begin(), totals.end());
  rank_by(rows, [](const auto& row) { return row.second.total_ms; });
  return rows;
}

// Other waits within tracing, as for polling counters, can also be caused by the program's own listeners.
bool switches_tracing(CallSites& sites, SiteId site) {
  const std::vector<FunctionId>& methods = sites.methods(site);
  return std::any_of(methods.begin(), methods.end(), [&code = sites.code()](FunctionId function) {
    const FrameName& name = code.function(function).name;
    return is_tracing_type(name.type()) &&
           (name.method() == "AddEventSource" || name.method().ends_with("Command"));
  });
}

}  // namespace

WaitTotals& WaitTotals::operator+=(const WaitTotals& other) {
  count += other.count;
  total_ms += other.total_ms;
  max_ms = std::max(max_ms, other.max_ms);
  return *this;
}

Contention::Contention(Dispatcher& events, CallSites& sites)
    : window_(events.window()),
      remarks_(events.remarks()),
      sites_(sites),
      owners_(events, sites.code().runtimes()) {
  events.on<clr::ContentionStart>(
      [this](const Event& event, const clr::ContentionStart& start) {
        std::optional<OpenWait>& open = threads_[event.thread_key()].open;
        if (open) add(*open, 0);  // Its end was lost.
        open = {{sites_.origin_of(event), start.lock_id.value_or(0), start.owner.value_or(ThreadId{})},
                event.time_ms};
      },
      {Delivery::with_stack, Scope::whole_trace});
  events.on<clr::ContentionStop>(
      [this](const Event& event, const clr::ContentionStop& stop) {
        const double reported_ms = stop.duration_ns.value_or(0) / 1e6;
        const bool is_reported = reported_ms > 0 && std::isfinite(reported_ms);
        std::optional<OpenWait>& open = threads_[event.thread_key()].open;
        if (open) {
          add(*open, is_reported ? reported_ms : std::max(0.0, event.time_ms - open->start_ms));
        } else if (is_reported) {  // It began before the trace did, or its start was lost.
          const double seen_ms = std::min(reported_ms, event.time_ms);
          add({{sites_.origin_of(event)}, event.time_ms - seen_ms}, seen_ms);
        }
        threads_[event.thread_key()] = {std::nullopt, event.time_ms};
        stopped_ms_.reset();
      },
      whole_trace);
  events.on<clr::ProcessInfo>(
      [this](const Event& event, const clr::ProcessInfo& /*info*/) { stopped_ms_ = event.time_ms; },
      whole_trace);
}

bool Contention::is_selected(const OpenWait& wait) const {
  return window_.contains(wait.start_ms) && sites_.is_selected(wait.group.origin.site);
}

void Contention::add(const OpenWait& wait, double length_ms) {
  if (!is_selected(wait)) return;
  const WaitTotals one{1, length_ms, length_ms};
  groups_[wait.group] += one;
}

void Contention::finish(double duration_ms, const ThreadStays& stays) {
  for (const auto& [thread, waits] : threads_) {
    if (waits.open) add_unfinished(*waits.open, duration_ms, stays.find(thread));
  }
  for (const auto& [thread, stay] : stays) add_unreported(stay);
  leave_out_tracing();
}

void Contention::add_unfinished(OpenWait wait, double duration_ms, const ThreadStay* stay) {
  const Origin& origin = wait.group.origin;
  const double waited_ms = stopped_ms_.value_or(duration_ms) - wait.start_ms;
  // If the samples saw the thread move on, the end of its wait was lost.
  const bool has_moved_on = stay != nullptr && !stay->is_long();
  wait.group.is_stuck = waited_ms >= ThreadStay::stuck_after_ms && !has_moved_on;
  if (wait.group.is_stuck && wait.start_ms <= window_.to_ms && sites_.is_selected(origin.site)) {
    std::optional<ThreadId> owner;
    if (wait.group.owner != ThreadId{}) owner = owners_.find(origin.thread.process, wait.group.owner).thread;
    stuck_waits_.push_back({origin, waited_ms, owner});
    wait.start_ms = std::max(wait.start_ms, window_.from_ms);
  }
  if (is_selected(wait)) ++unfinished_waits_;
  add(wait, std::max(0.0, duration_ms - wait.start_ms));
}

void Contention::add_unreported(const ThreadStay& stay) {
  const ThreadWaits* const waits = threads_.find(stay.origin.thread);
  if (waits != nullptr && (waits->open || waits->last_end_ms > stay.since_ms)) return;
  const SiteId site = stay.origin.site;
  if (!stay.is_long() || !sites_.is_selected(site) || !sites_.code().can_name(stay.origin.thread.process) ||
      !waits_for_lock(sites_, site))
    return;
  ++unreported_waits_;
  stuck_waits_.push_back({stay.origin, stay.length_ms(), std::nullopt, stay.is_only});
  add({{.origin = stay.origin, .is_stuck = true}, std::max(stay.since_ms, window_.from_ms)},
      stay.length_ms());
}

void Contention::leave_out_tracing() {
  RecordingWork recording(sites_);
  OrderedMap<WaitGroup, WaitTotals> kept;
  for (const auto& [group, totals] : groups_) {
    const bool is_of_tracing =
        recording.includes(group.origin.site) && switches_tracing(sites_, group.origin.site);
    (is_of_tracing ? of_tracing_ : totals_) += totals;
    if (!is_of_tracing) kept[group] = totals;
  }
  groups_ = std::move(kept);
  std::erase_if(stuck_waits_,
                [&recording](const StuckWait& wait) { return recording.includes(wait.origin.site); });
}

void Contention::note_doubts() const {
  if (unfinished_waits_ > 0)
    remarks_.note(fmt::format("the trace has no end for {}; each counts until the trace ends",
                              counted(unfinished_waits_, "wait")));
  if (unreported_waits_ > 0) {
    remarks_.note(
        fmt::format("only the samples show {}, as when one began before the recording; each was still going "
                    "on at the end, and nothing names its lock or owner",
                    counted(unreported_waits_, "wait")));
  }
  if (of_tracing_.count > 0) {
    remarks_.note(
        fmt::format("left out {} of {:.1f} ms for event sources that the recording was switching on or off",
                    counted(of_tracing_.count, "wait"), of_tracing_.total_ms));
  }
}

std::vector<OriginWeight> Contention::weights(bool with_stuck) const {
  OrderedMap<Origin, Weight> weights;
  for (const auto& [group, totals] : groups_) {
    if (with_stuck || !group.is_stuck) weights[group.origin] += {totals.total_ms, totals.count};
  }
  return listed_origins(weights);
}

// `key_of(group, method)` says which row a group belongs in, or is nothing to leave it out.
template <class Key, class KeyOf>
std::vector<WaitRow> Contention::rows_by(KeyOf key_of) const {
  struct Sums {
    WaitRow row;
    OrderedMap<FrameId, WaitTotals> methods;
    OrderedMap<LockOwner, WaitTotals> owners;
    OrderedMap<Origin, Weight> origins;
  };
  ProfileBuilder builder(sites_.code(), Unit::milliseconds, RuntimeFrames::lock_taking);
  const Profile& profile = builder.profile();
  OrderedMap<Key, Sums> sums_by_key;
  for (const auto& [group, totals] : groups_) {
    const FrameId method = profile.frames(builder.path_of(sites_, group.origin).value()).back();
    const std::optional<Key> key = key_of(group, method);
    if (!key) continue;
    Sums& sums = sums_by_key[*key];
    if constexpr (std::is_same_v<Key, LockKey>) sums.row.lock_id = key->id;
    sums.row.totals += totals;
    sums.origins[group.origin] += {totals.total_ms, totals.count};
    sums.methods[method] += totals;
    if (group.owner != ThreadId{})
      sums.owners[owners_.find(group.origin.thread.process, group.owner)] += totals;
  }
  std::vector<WaitRow> rows;
  for (auto& [key, sums] : sums_by_key) {
    sums.row.method = profile.frame(longest_first(sums.methods).front().first).name;
    sums.row.owners = longest_first(sums.owners);
    sums.row.origins = listed_origins(sums.origins);
    rows.push_back(std::move(sums.row));
  }
  rank_by(rows, [](const WaitRow& row) { return row.totals.total_ms; });
  return rows;
}

std::vector<WaitRow> Contention::by_method() const {
  note_doubts();
  return rows_by<FrameId>([](const WaitGroup& /*group*/, FrameId method) { return method; });
}

std::vector<WaitRow> Contention::by_lock(size_t top) const {
  Interner<LockKey> locks;
  std::vector<double> waited_ms;
  for (const auto& [group, totals] : groups_) {
    if (group.lock_id == 0) continue;
    const uint32_t lock = locks.intern(LockKey{group.origin.thread.process, group.lock_id});
    waited_ms.resize(locks.size());
    waited_ms[lock] += totals.total_ms;
  }
  std::vector<uint32_t> longest(locks.size());
  std::iota(longest.begin(), longest.end(), 0U);
  rank_by(longest, [&waited_ms](uint32_t lock) { return waited_ms[lock]; });
  keep_top(longest, top);
  HashMap<LockKey, bool> wanted;
  for (const uint32_t lock : longest) wanted[locks[lock]] = true;

  return rows_by<LockKey>([&wanted](const WaitGroup& group, FrameId /*method*/) {
    const LockKey key{group.origin.thread.process, group.lock_id};
    return wanted.contains(key) ? std::optional(key) : std::nullopt;
  });
}

}  // namespace pvanalyze
