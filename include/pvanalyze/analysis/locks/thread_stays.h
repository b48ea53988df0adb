// Where the samples saw each thread last, and for how long it had been there.
#pragma once

#include "pvanalyze/analysis/cpu/cpu_samples.h"

namespace pvanalyze {

struct ThreadStay {
  Origin origin;
  double since_ms = 0;
  double until_ms = 0;
  bool is_only = true;  // the thread was never seen elsewhere
  bool is_waiting = false;

  double length_ms() const { return until_ms - since_ms; }

  // Whether the thread has been there for too long. A short recording of a hang still counts.
  bool is_long() const { return length_ms() >= (is_only ? stuck_after_ms / 2 : stuck_after_ms); }

  static constexpr double stuck_after_ms = 2000;
};

using ThreadStays = OrderedMap<ThreadKey, ThreadStay>;

// After the pass. Threads that had ended by the end of the window are left out.
ThreadStays last_stays(CpuSamples& samples, const CallSites& sites);

// Whether a thread with this stack waits to enter a lock. One in Monitor.Wait is idle, and does not.
bool waits_for_lock(CallSites& sites, SiteId site);

// Before .NET 10 the runtime waits for a lock without a frame of its own, and a call of native code looks the
// same. Whether the stack is of a worker of the thread pool, and ends in the application's code like that.
bool may_wait_for_lock(CallSites& sites, const Origin& origin);

// Whether it is within a finalizer.
bool finalizes(CallSites& sites, SiteId site);

}  // namespace pvanalyze
