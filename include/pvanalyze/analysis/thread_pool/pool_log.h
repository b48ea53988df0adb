// What the events of each process say of its thread pool: its size, why that changed, and its queue.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "pvanalyze/analysis/counters/processor_counts.h"
#include "pvanalyze/base/interner.h"
#include "pvanalyze/schema/clr/pool_events.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

// The highest value that was seen in each 10 ms that had one.
class PeakSeries {
 public:
  void add(double time_ms, double value);

  std::optional<double> peak() const;
  std::vector<std::optional<double>> by_bucket(const Buckets& buckets) const;

 private:
  struct Peak {
    double time_ms;
    double value;
  };

  std::vector<Peak> peaks_;
};

struct PoolEvents {
  PeakSeries workers;
  PeakSeries queue_delay_ms;  // at the time when the item was taken up
  PeakSeries queue_length;    // from the runtime's counters
  std::map<clr::AdjustmentReason, uint64_t> adjustments;
  std::optional<uint32_t> first_goal;
  uint32_t highest_goal = 0;

  uint64_t adjustments_for(clr::AdjustmentReason reason) const;
};

class PoolLog : Analyzer {
 public:
  explicit PoolLog(Dispatcher& events);

  // They cover the window.
  const OrderedMap<ProcessId, PoolEvents>& processes() const { return processes_; }

  // The pool makes a worker for each of these on demand.
  const ProcessorCounts& cores() const { return cores_; }

 private:
  struct WorkKey {
    ProcessId process{};
    uint64_t id = 0;

    bool operator==(const WorkKey&) const = default;
    size_t hash() const { return hash_of(process, id); }
  };

  void follow_queue(Dispatcher& events);

  ProcessorCounts cores_;
  OrderedMap<ProcessId, PoolEvents> processes_;
  HashMap<WorkKey, std::vector<double>> queued_ms_;  // oldest first
};

}  // namespace pvanalyze
