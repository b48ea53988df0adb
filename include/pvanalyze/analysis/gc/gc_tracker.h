// Pieces the garbage collections of one process together from the runtime's events, and reports each as soon
// as it is finished. It remembers only the few that are under way, so it can follow a process for ever.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "pvanalyze/analysis/gc/gc.h"
#include "pvanalyze/schema/clr/allocation_events.h"
#include "pvanalyze/trace/dispatcher.h"

namespace pvanalyze {

class GcTracker {
 public:
  // Called once for each GC. The argument is valid only during the call.
  using Listener = std::function<void(const TrackedGc&)>;

  GcTracker(Dispatcher& events, Listener listener) : events_(events), listener_(std::move(listener)) {}

  // Calls `forward(event, view)` for each event that `on` takes. The caller picks the process's tracker.
  template <class Forward>
  static void subscribe(Dispatcher& events, const Forward& forward) {
    subscribe_to<clr::SuspendBegin, clr::SuspendEnd, clr::RestartBegin, clr::RestartEnd, clr::GcStart,
                 clr::GcEnd, clr::GcHeapStats, clr::GcGlobalHistory, clr::GcPerHeapHistory,
                 clr::AllocationTickAmounts>(events, forward);
  }

  void on(const Event& event, const clr::SuspendBegin& begin);
  void on(const Event& event, const clr::SuspendEnd& end);
  void on(const Event& event, const clr::RestartBegin& /*begin*/) { end_suspension(event); }
  void on(const Event& event, const clr::RestartEnd& /*end*/) { end_suspension(event); }
  void on(const Event& event, const clr::GcStart& start);
  void on(const Event& event, const clr::GcEnd& end);
  void on(const Event& event, const clr::GcHeapStats& stats);
  void on(const Event& event, const clr::GcGlobalHistory& global);
  void on(const Event& event, const clr::GcPerHeapHistory& heap);
  void on(const Event& event, const clr::AllocationTickAmounts& tick);

  // At the end of the events: reports the GCs that are still under way, with what is known of them.
  void finish();

  // Whether a GC ran on another thread than the one that suspended the rest.
  bool has_server_threads() const { return has_server_threads_; }

 private:
  using Entry = std::shared_ptr<TrackedGc>;

  struct Suspension {
    ThreadId thread;
    bool is_for_gc;
    double begin_ms;
    std::optional<double> end_ms;
    Entry last_gc;
  };

  template <class... Views, class Forward>
  static void subscribe_to(Dispatcher& events, const Forward& forward) {
    (events.on<Views>(forward, {Delivery::each, Scope::whole_trace}), ...);
  }

  void end_suspension(const Event& event);
  std::vector<Suspension>::iterator suspension_of(ThreadId thread);
  double begin_of(const Suspension& suspension) const;
  Suspension* suspension_for_gc();
  bool is_finished(const Entry& entry) const;
  void report_finished();

  Dispatcher& events_;
  Listener listener_;
  std::vector<Suspension> suspensions_;  // oldest first
  std::vector<Entry> unreported_;        // by start
  Entry newest_;
  Entry newest_blocking_;
  Entry newest_background_;
  Entry running_background_;
  Entry just_ended_;
  Entry receiving_;  // the GC that the next per-heap history belongs to
  double last_restart_ms_ = 0;
  double small_tick_bytes_ = 0;  // since the last heap statistics
  size_t history_count_ = 0;
  bool has_server_threads_ = false;
};

}  // namespace pvanalyze
