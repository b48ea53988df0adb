// Divides the time of each open activity as it passes: see TimeUse.
//
// Samples carry no activity id, so this follows which activity each thread is in. The task library says so
// with SetActivityId. Without that event, its events for `await` give a rougher answer. The id of a thread's
// latest event gives a wrong one, and is not used.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/cpu/stored_waits.h"
#include "pvanalyze/analysis/requests/open_activities.h"

namespace pvanalyze {

enum class ThreadFollowing : uint8_t { none, by_awaits, exact };

// Where a thread slept, in a trace of the kernel's samples. That is told a little late, when its request may
// be over.
struct LongWait {
  ThreadVisit time;
  SiteId site{};
};

// Which kinds of event the trace had. A part of the time is unknown without its kind.
struct TimeEvidence {
  ThreadFollowing following = ThreadFollowing::none;
  bool has_kernel_samples = false;
  bool has_pauses = false;
  bool has_lock_waits = false;
  bool has_allocation_ticks = false;
  bool has_allocation_samples = false;
  bool has_calls = false;
  bool has_children = false;
  std::vector<LongWait> long_waits;  // those that may lie in a long visit
};

class TimeSplitter : Analyzer {
 public:
  // Without `sites` it looks at no samples.
  TimeSplitter(Dispatcher& events, const OpenActivities& open, CallSites* sites, bool keeps_visits);

  void start(const OpenActivityPtr& opened, const Event& event);
  void stop(OpenActivity& opened, double time_ms);

  const TimeEvidence& evidence() const { return evidence_; }

 private:
  struct Pauses {
    double ended_ms = 0;             // the length of those that are over
    std::optional<double> begin_ms;  // of the one that is not
    std::optional<ThreadId> sampler;
    std::optional<ThreadId> restarter;  // has ended a pause, and is still restarting the threads

    double total_at(double time_ms) const { return ended_ms + time_ms - begin_ms.value_or(time_ms); }
    void end_at(double time_ms) {
      ended_ms = total_at(time_ms);
      begin_ms.reset();
    }
  };

  struct ThreadState {
    void count_in_begun(const Event& sample, CallSites& sites) const;

    OpenActivityPtr current;
    OpenActivityPtr waiting_for_lock;
    OpenActivityPtr begun;         // the latest request that it began
    double long_visit_end_ms = 0;  // of its latest
  };

  void follow_threads(Dispatcher& events);
  void follow_pauses(Dispatcher& events);
  void follow_locks(Dispatcher& events);
  void follow_samples(Dispatcher& events, CallSites& sites);
  void follow_allocations(Dispatcher& events);

  void advance(OpenActivity& opened, double time_ms);
  void move_thread(const Event& event, const OpenActivityPtr& to);
  void release(OpenActivity& opened, const ActivityClock::Worker& worker, double time_ms);
  void end_lock_wait(const Event& event);
  void add_sample(const Event& event, CallSites& sites);
  void add_long_wait(const Event& event, double from_ms, CallSites& sites);
  void count_in_ancestors(OpenActivity& opened, double time_ms, bool starts);
  const OpenActivityPtr& activity_of(const Event& event) const;

  const OpenActivities& open_;
  bool keeps_visits_;
  TimeEvidence evidence_;
  HashMap<ProcessId, Pauses> pauses_;
  OrderedMap<ThreadKey, ThreadState> threads_;
  HashMap<TaskKey, OpenActivityPtr> awaiting_;
  std::optional<StoredWaits> stored_waits_;
};

}  // namespace pvanalyze
