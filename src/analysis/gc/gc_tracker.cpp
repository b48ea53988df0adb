// The runtime writes, for a blocking GC: suspension begun and ended, GC started, the histories, GC ended,
// heap statistics, restart. A background GC starts in such a suspension too, perhaps with a whole ephemeral
// GC beside it, and later suspends again for "GC preparation". Its end and its histories come in either
// order. Suspensions of different threads can overlap, one waiting for the other, so each thread has its own.
#include "pvanalyze/analysis/gc/gc_tracker.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace pvanalyze {
namespace {

using clr::GcType;

bool has_all_heaps(const TrackedGc& tracked) {
  return tracked.gc.history && tracked.heaps.size() >= tracked.gc.history->heap_count;
}

// For a GC without histories: what the one before left, with generation 0 as full as the ticks say.
double estimate_size_before(const TrackedGc& tracked, double small_ticks) {
  if (tracked.position == 0) return small_ticks;
  const PerGeneration<double>& own = *tracked.gc.sizes_after;
  const PerGeneration<double>& left = tracked.left_by_previous;
  return std::max(left[0], small_ticks) + left[1] + left[2] + std::max(left[3], own[3]) +
         std::max(left[4], own[4]);
}

}  // namespace

void GcTracker::on(const Event& event, const clr::SuspendBegin& begin) {
  // Other reasons, such as the sample profiler's, are no GC pause.
  const bool is_for_gc = begin.reason == clr::SuspendReason::for_gc;
  if (!is_for_gc && begin.reason != clr::SuspendReason::for_gc_preparation) return;
  // More than a few can be open only if their ends were lost.
  constexpr size_t most_open = 16;
  std::erase_if(suspensions_, [&](const Suspension& open) { return open.thread == event.thread; });
  if (suspensions_.size() == most_open) suspensions_.erase(suspensions_.begin());
  suspensions_.push_back({event.thread, is_for_gc, event.time_ms, std::nullopt, nullptr});
}

void GcTracker::on(const Event& event, const clr::SuspendEnd& /*end*/) {
  if (const auto open = suspension_of(event.thread); open != suspensions_.end()) open->end_ms = event.time_ms;
}

void GcTracker::end_suspension(const Event& event) {
  const auto open = suspension_of(event.thread);
  if (open == suspensions_.end()) return;
  if (open->last_gc) {
    open->last_gc->gc.pauses.front().end_ms = event.time_ms;
  } else if (!open->is_for_gc && running_background_) {
    running_background_->gc.pauses.push_back({begin_of(*open), event.time_ms});
  }
  last_restart_ms_ = event.time_ms;
  suspensions_.erase(open);
  report_finished();
}

void GcTracker::on(const Event& event, const clr::GcStart& start) {
  Suspension* const suspension = suspension_for_gc();
  if (suspension == nullptr || (newest_ && newest_->gc.number == start.number)) return;
  if (suspension->thread != event.thread) has_server_threads_ = true;

  Pause pause{begin_of(*suspension), 0};
  if (suspension->last_gc) {
    pause.start_ms = event.time_ms;
    Gc& earlier = suspension->last_gc->gc;
    if (earlier.type != GcType::background) earlier.pauses.front().end_ms = event.time_ms;
  }
  const bool is_background = start.type == GcType::background;
  pause.end_ms = std::max(pause.start_ms, is_background ? suspension->end_ms.value_or(event.time_ms) : 0);
  if (running_background_) running_background_->gc.overlapped = true;

  const Entry added = unreported_.emplace_back(std::make_shared<TrackedGc>());
  if (newest_) {
    added->position = newest_->position + 1;
    added->left_by_previous = newest_->gc.sizes_after.value_or(PerGeneration<double>{});
  }
  Gc& gc = added->gc;
  gc.process = event.process;
  gc.number = start.number;
  gc.generation = start.generation;
  gc.type = start.type;
  gc.reason = start.reason;
  gc.start_ms = event.time_ms;
  gc.pauses.push_back(pause);
  newest_ = added;
  suspension->last_gc = added;
  (is_background ? newest_background_ : newest_blocking_) = added;
  if (is_background) running_background_ = added;
  report_finished();
}

void GcTracker::on(const Event& /*event*/, const clr::GcEnd& end) {
  just_ended_.reset();
  for (const Entry& candidate : {newest_blocking_, newest_background_}) {
    if (candidate && candidate->gc.number == end.number) just_ended_ = candidate;
  }
  if (just_ended_ == running_background_) running_background_.reset();
}

void GcTracker::on(const Event& /*event*/, const clr::GcHeapStats& stats) {
  const double small_ticks = std::exchange(small_tick_bytes_, 0);
  const Entry ended = std::exchange(just_ended_, nullptr);
  if (!ended) return;
  Gc& gc = ended->gc;
  PerGeneration<double>& sizes = gc.sizes_after.emplace();
  std::copy(stats.sizes.begin(), stats.sizes.end(), sizes.begin());
  sizes.back() = static_cast<double>(stats.pinned_size.value_or(0));
  gc.promoted = std::accumulate(stats.promoted.begin(), stats.promoted.end(),
                                static_cast<double>(stats.pinned_promoted.value_or(0)));
  if (!gc.size_before) gc.size_before = estimate_size_before(*ended, small_ticks);
  for (const Entry& next : unreported_) {
    if (next->position == ended->position + 1) next->left_by_previous = sizes;
  }
  report_finished();
}

void GcTracker::on(const Event& /*event*/, const clr::GcGlobalHistory& global) {
  // A GC that was announced as background may run blocking after all. Only its history tells.
  if (!global.is_background() && newest_ && newest_ == newest_background_ && !newest_->gc.history) {
    newest_->gc.type = GcType::blocking;
    newest_blocking_ = std::exchange(newest_background_, nullptr);
    running_background_.reset();
  }
  receiving_ = global.is_background() ? newest_background_ : newest_blocking_;
  if (receiving_ && receiving_->gc.history) receiving_.reset();
  if (!receiving_) return;
  GcHistory& history = receiving_->gc.history.emplace();
  history.arrival = history_count_++;
  history.heap_count = global.heap_count;
  history.conditions = global.conditions.value_or(0);
}

void GcTracker::on(const Event& /*event*/, const clr::GcPerHeapHistory& heap) {
  // One too many belongs to a GC whose own history was lost.
  if (!receiving_ || has_all_heaps(*receiving_)) return;
  GcHistory& history = *receiving_->gc.history;
  history.conditions |= heap.conditions;
  history.asked_generation = std::max(history.asked_generation, heap.condemned & 3);
  history.over_budget_generation = std::max(history.over_budget_generation, heap.condemned >> 4 & 3);
  history.overdue_generation = std::max(history.overdue_generation, heap.condemned >> 6 & 3);

  using Generation = clr::GcPerHeapHistory::Generation;
  PerGeneration<Generation> generations{};
  size_t count = 0;
  const auto add = [&](const Generation& record) { generations[count++] = record; };
  if (!heap.generations.for_each<Generation>(std::min<size_t>(heap.count, generations.size()), add))
    events_.note_short_payload();
  receiving_->add_heap(heap.heap_index, std::span(generations).first(count));
  report_finished();
}

void GcTracker::on(const Event& /*event*/, const clr::AllocationTickAmounts& tick) {
  if (tick.kind == clr::HeapKind::small) small_tick_bytes_ += std::max(0.0, tick.bytes());
}

void GcTracker::finish() {
  for (const Entry& entry : std::exchange(unreported_, {})) listener_(*entry);
}

std::vector<GcTracker::Suspension>::iterator GcTracker::suspension_of(ThreadId thread) {
  return std::find_if(suspensions_.begin(), suspensions_.end(),
                      [thread](const Suspension& open) { return open.thread == thread; });
}

// The time spent waiting for another suspension to end is that one's pause already.
double GcTracker::begin_of(const Suspension& suspension) const {
  return std::max(suspension.begin_ms, last_restart_ms_);
}

// The newest that has taken effect, or else the newest.
GcTracker::Suspension* GcTracker::suspension_for_gc() {
  Suspension* best = nullptr;
  for (Suspension& open : suspensions_) {
    if (open.is_for_gc && (best == nullptr || open.end_ms || !best->end_ms)) best = &open;
  }
  return best;
}

// Either all its events have come, or the missing ones were lost and newer GCs have taken its place.
bool GcTracker::is_finished(const Entry& entry) const {
  const auto holds_it = [&entry](const Suspension& open) { return open.last_gc == entry; };
  if (std::any_of(suspensions_.begin(), suspensions_.end(), holds_it)) return false;
  if (entry->gc.sizes_after && has_all_heaps(*entry)) return true;
  return entry != newest_blocking_ && entry != newest_background_ && entry != just_ended_ &&
         entry != receiving_;
}

void GcTracker::report_finished() {
  for (auto entry = unreported_.begin(); entry != unreported_.end();) {
    if (is_finished(*entry)) {
      listener_(**entry);
      entry = unreported_.erase(entry);
    } else {
      ++entry;
    }
  }
}

}  // namespace pvanalyze
