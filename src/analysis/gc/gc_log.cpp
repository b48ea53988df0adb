#include "pvanalyze/analysis/gc/gc_log.h"

#include <algorithm>

#include "pvanalyze/analysis/gc/gc_tracker.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/schema/clr/allocation_events.h"
#include "pvanalyze/schema/finished/gc.h"

namespace pvanalyze {
namespace {

TrackedGc as_tracked(const Event& event, const finished::Gc& told, size_t position) {
  TrackedGc tracked{.gc = {.process = event.process,
                           .number = told.number,
                           .generation = told.generation,
                           .type = told.type,
                           .reason = told.reason,
                           .start_ms = event.time_ms,
                           .sizes_after = told.sizes_after,
                           .promoted = told.promoted,
                           .size_before = told.size_before,
                           .cpu_ms = told.cpu_ms},
                    .position = position};
  if (told.pause_ms) tracked.gc.pauses.push_back({told.pause_start_ms, told.pause_start_ms + *told.pause_ms});
  const uint32_t heap_count = std::max(told.heap_count.value_or(0), static_cast<uint32_t>(told.heaps.size()));
  if (heap_count > 0)
    tracked.gc.history = {.arrival = position, .heap_count = heap_count, .tells_causes = false};
  for (uint32_t index = 0; index < told.heaps.size(); ++index) tracked.add_heap(index, told.heaps[index]);
  return tracked;
}

}  // namespace

class GcLog::ProcessLog {
 public:
  ProcessLog(ProcessId process, Dispatcher& events)
      : window_(events.window()), tracker_(events, [this](const TrackedGc& tracked) { add(tracked); }) {
    log_.process = process;
  }

  template <class View>
  void on(const Event& event, const View& view) {
    tracker_.on(event, view);
  }

  void on(const Event& event, const clr::AllocationTickAmounts& tick) {
    tracker_.on(event, tick);
    if (!has_exact_ticks_) has_exact_ticks_ = tick.are_exact();
    if (*has_exact_ticks_) add_allocated(log_.tick_bytes, event, std::max(0.0, tick.bytes()));
  }

  void on(const Event& event, const clr::AllocationSampled& sample) {
    add_allocated(log_.sampled_bytes, event, sample.bytes());
  }

  void on(const Event& event, const finished::Gc& gc) {
    const bool follows_background = !log_.gcs.empty() && log_.gcs.back().type == clr::GcType::background;
    if (follows_background && gc.type == clr::GcType::foreground) log_.gcs.back().overlapped = true;
    add(as_tracked(event, gc, log_.gcs.size()));
  }

  void on(const Event& event, const finished::Allocated& allocated) {
    add_allocated(log_.tick_bytes, event, allocated.bytes);
  }

  void on(const Event& event, const finished::AllocationTick& tick) {
    add_allocated(log_.tick_bytes, event, tick.bytes);
  }

  const ProcessGcs& finish() {
    tracker_.finish();
    log_.has_server_threads = tracker_.has_server_threads();
    return log_;
  }

 private:
  // A background GC finishes after some that started later.
  void add(const TrackedGc& tracked) {
    if (log_.gcs.size() <= tracked.position) log_.gcs.resize(tracked.position + 1);
    log_.gcs[tracked.position] = tracked.gc;
    if (!window_.contains(tracked.gc.start_ms)) return;
    for (const HeapHistory& heap : tracked.heaps) add_to_heap(heap, tracked.gc.history->arrival);
  }

  void add_to_heap(const HeapHistory& this_gc, size_t arrival) {
    const size_t slot = heap_slots_.intern(this_gc.index);
    if (slot == log_.heaps.size()) {
      log_.heaps.emplace_back().index = this_gc.index;
      latest_arrivals_.push_back(arrival);
    }
    HeapHistory& heap = log_.heaps[slot];
    if (arrival >= latest_arrivals_[slot]) {
      latest_arrivals_[slot] = arrival;
      heap.last_size = this_gc.last_size;
    }
    ++heap.gc_count;
    heap.max_size = std::max(heap.max_size, this_gc.max_size);
    heap.all += this_gc.all;
    heap.collected += this_gc.collected;
  }

  void add_allocated(std::optional<double>& sum, const Event& event, double bytes) const {
    sum = sum.value_or(0) + (window_.contains(event.time_ms) ? bytes : 0);
  }

  Window window_;
  GcTracker tracker_;
  ProcessGcs log_;
  std::optional<bool> has_exact_ticks_;  // from the first on
  Interner<uint32_t, size_t> heap_slots_;
  std::vector<size_t> latest_arrivals_;  // by slot: the history that gave the heap its last size
};

GcLog::GcLog(Dispatcher& events) : events_(events) {
  const auto forward = [this](const Event& event, const auto& view) {
    log_of(event.process).on(event, view);
  };
  GcTracker::subscribe(events, forward);
  events.on<clr::AllocationSampled>(forward, whole_trace);
  finished::on<finished::Gc>(events, forward);
  finished::on<finished::Allocated>(events, forward);
  finished::on<finished::AllocationTick>(events, forward);
}

GcLog::~GcLog() = default;

GcLog::ProcessLog& GcLog::log_of(ProcessId process) {
  std::unique_ptr<ProcessLog>& log = logs_[process];
  if (!log) log = std::make_unique<ProcessLog>(process, events_);
  return *log;
}

std::vector<const ProcessGcs*> GcLog::processes() const {
  std::vector<const ProcessGcs*> logs;
  for (const auto& entry : logs_) logs.push_back(&entry.second->finish());
  return logs;
}

std::vector<const Gc*> GcLog::select(const std::function<bool(const Gc&)>& wanted) const {
  std::vector<const Gc*> gcs;
  for (const ProcessGcs* const log : processes()) {
    for (const Gc& gc : log->gcs) {
      if (wanted(gc)) gcs.push_back(&gc);
    }
  }
  sort_by(gcs, &Gc::start_ms);
  return gcs;
}

std::vector<const Gc*> GcLog::starting_in_window() const {
  return select([&window = events_.window()](const Gc& gc) { return window.contains(gc.start_ms); });
}

std::vector<const Gc*> GcLog::pausing_in_window() const {
  return select([&window = events_.window()](const Gc& gc) {
    const auto overlaps = [&window](const Pause& pause) {
      return window.overlaps(pause.start_ms, pause.end_ms);
    };
    return window.contains(gc.start_ms) || std::any_of(gc.pauses.begin(), gc.pauses.end(), overlaps);
  });
}

}  // namespace pvanalyze
