// The CPU time that the kernel counted for a process beyond its samples.
//
// For an ordinary user the kernel drops the samples that fall into its own code, so most of that time is
// system time. A few samples land just after a system call. Each thread's missing time goes to the stacks of
// those that are nearest in time. That is an estimate: it goes by the number of calls, and not by their
// length.
//
// With privilege little is missing: what the kernel spends on switching threads, and each thread's time since
// its last sample. That has no place.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "pvanalyze/analysis/cpu/thread_readings.h"
#include "pvanalyze/analysis/stacks/call_sites.h"

namespace pvanalyze {

class UnsampledTime {
 public:
  // In time order, and only what lies in the window.
  void add_sample(ThreadKey thread, double time_ms, double interval_ms, bool covers_system_time);
  void add_system_call(const Origin& origin, double time_ms);
  void add_loss(ProcessId process, double time_ms, uint64_t samples);

  struct Part {
    Origin origin;
    double end_ms = 0;
    double cpu_ms = 0;
    bool is_system_time = false;
  };

  std::vector<Part> parts(ProcessId process, const ProcessReadings& readings, const Window& window,
                          CallSites& sites) const;

 private:
  struct SystemCall {
    double time_ms;
    SiteId site;
  };

  struct ThreadSamples {
    std::map<int64_t, double> sampled_ms;  // by slice of time
    std::vector<SystemCall> calls;
  };

  struct ProcessSamples {
    HashMap<ThreadId, ThreadSamples> threads;
    std::vector<std::pair<double, uint64_t>> losses;  // their times and counts
    double sampled_ms = 0;
    double interval_ms = 1;
    bool covers_system_time = false;
  };

  static void add_thread_time(ThreadKey key, const ThreadSamples& samples, const ProcessReadings& readings,
                              const Window& window, SiteId nowhere, std::vector<Part>& parts);

  HashMap<ProcessId, ProcessSamples> processes_;
};

}  // namespace pvanalyze
