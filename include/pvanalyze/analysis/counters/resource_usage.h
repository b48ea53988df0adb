// A process's memory, threads and share of the cores, from whatever the trace has: the readings that
// `collect` took from the operating system, or else the runtime's meters, or else its EventCounters.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/schema/collector/usage_events.h"
#include "pvanalyze/schema/libraries/counter_events.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

// A quantity over time. It keeps a few thousand points at most, evenly spread, and always the latest.
class Level {
 public:
  // The better source comes later, and replaces the other.
  enum class Source : uint8_t { event_counter, meter, operating_system };

  struct Point {
    double time_ms = 0;
    double value = 0;
  };

  void add(Source source, double time_ms, double value);

  const std::vector<Point>& points() const { return points_; }
  std::optional<double> peak() const { return peak_; }

 private:
  Source source_{};
  std::vector<Point> points_;
  std::optional<double> peak_;
  double least_gap_ms_ = 0;
};

// What a container's CPU quota did to all its processes.
struct Throttling {
  double quota_cores = 0;
  uint64_t periods = 0;            // in which any of them wanted to run; each is usually 100 ms
  uint64_t throttled_periods = 0;  // in which they used up the quota, and were stopped
  double throttled_ms = 0;         // summed over the cores
};

struct ThreadTimes {
  double cpu_ms = 0;
  double ready_ms = 0;  // it could have run, but had no core or was throttled
};

// All of it covers the window. What the trace does not tell is empty.
struct ProcessResources {
  Level resident_bytes;
  Level private_bytes;  // no mapped files, but also what is swapped out
  Level threads;
  Level timers;
  Level assemblies;
  Level container_bytes;  // what counts towards the next
  std::optional<uint64_t> memory_limit_bytes;
  std::optional<Throttling> throttling;
  OrderedMap<ThreadId, ThreadTimes> thread_times;
};

class ResourceUsage : Analyzer {
 public:
  explicit ResourceUsage(Dispatcher& events);

  // During the pass, or after it. Only processes of which something is known.
  const OrderedMap<ProcessId, ProcessResources>& processes() const { return processes_; }

 private:
  // The counters as they were last read, in the window or before it.
  struct Latest {
    uint64_t polls = 0;
    HashMap<uint32_t, collector::ThreadCpu> threads;
    std::optional<collector::ContainerCpu> container;
  };

  void add_counter(const Event& event, const libraries::CounterValue& counter);
  void add_thread(const Event& event, const collector::ThreadCpu& now);
  void add_throttling(const Event& event, const collector::ContainerCpu& now);

  const Window& window_;
  OrderedMap<ProcessId, ProcessResources> processes_;
  OrderedMap<ProcessId, Latest> latest_;
};

}  // namespace pvanalyze
