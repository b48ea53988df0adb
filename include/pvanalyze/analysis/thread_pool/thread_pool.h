// Whether a thread pool starved, which means that its workers were blocked while work waited, or was merely
// saturated, which means that they were all running.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/thread_pool/pool_log.h"
#include "pvanalyze/analysis/thread_pool/pool_workers.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze {

// The application's method nearest to where busy workers were blocked.
struct BlockingSite {
  FrameName name;
  FrameName blocked_in;  // what it called, where most of that time went
  double blocked_ms = 0;
  std::vector<OriginWeight> origins;
};

// The pool in one bucket of time. The numbers of workers by state are means.
struct PoolBucket {
  double start_ms = 0;
  std::optional<double> threads;
  std::optional<double> running;
  std::optional<double> blocked;
  std::optional<double> idle;
  std::optional<double> held_percent;
  std::optional<double> max_queue_delay_ms;
  std::optional<double> max_queue_length;
};

struct PoolReport {
  ProcessId process{};
  PoolEvents events;
  PoolWorkers workers;

  // Each is nothing if the trace cannot tell.
  std::optional<bool> starved;
  std::optional<bool> saturated;
  std::optional<double> held_percent;       // of the sampled time
  std::optional<double> saturated_percent;  // no worker was idle, and most were running
  std::optional<double> max_threads;

  double held_ms = 0;
  double saturated_ms = 0;
  double blocked_ms = 0;            // of all busy workers together
  std::vector<Window> periods;      // in which it was held or, if it was only saturated, that
  std::vector<BlockingSite> sites;  // the longest blocked first

  std::vector<PoolBucket> over_time(const Buckets& buckets) const;
};

// After the pass: a report for each process that shows a thread pool, the worst off first.
std::vector<PoolReport> judge_thread_pools(const PoolLog& log, CpuSamples& samples, CallSites& sites,
                                           const TraceHeader& header);

}  // namespace pvanalyze
