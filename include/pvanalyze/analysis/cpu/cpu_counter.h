// The CPU time of a whole process, interval by interval. From the best source to the worst: what `collect`
// read from the operating system, the meter `dotnet.process.cpu.time`, and the EventCounter `cpu-usage`.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/counters/processor_counts.h"
#include "pvanalyze/base/interner.h"
#include "pvanalyze/schema/collector/usage_events.h"
#include "pvanalyze/schema/libraries/counter_events.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

struct CpuInterval {
  double begin_ms = 0;
  double end_ms = 0;
  double cpu_ms = 0;  // of all the process's threads, sampled or not
};

class CpuCounter : Analyzer {
 public:
  explicit CpuCounter(Dispatcher& events);

  // After the pass. In time order, and without overlaps.
  std::vector<CpuInterval> intervals(ProcessId process, std::optional<uint32_t> machine_cores) const;

 private:
  struct Usage {
    double time_ms = 0;
    double percent = 0;
  };

  struct Reading {
    double time_ms = 0;
    uint64_t cpu_ns = 0;
  };

  struct Values {
    std::vector<CpuInterval> read;
    std::optional<Reading> last_reading;
    std::vector<Usage> usages;
    std::vector<CpuInterval> times;
    std::optional<double> published_ms;  // when the meter last gave its values
  };

  void add_reading(const Event& event, const collector::ProcessUsage& usage);
  void add_time(const Event& event, const libraries::CounterValue& value);

  ProcessorCounts processor_counts_;
  OrderedMap<ProcessId, Values> processes_;
};

}  // namespace pvanalyze
