#include "pvanalyze/analysis/counters/processor_counts.h"

#include "pvanalyze/schema/collector/usage_events.h"
#include "pvanalyze/schema/libraries/counter_events.h"

namespace pvanalyze {

ProcessorCounts::ProcessorCounts(Dispatcher& events) {
  events.on<libraries::ProcessorCount>(
      [this](const Event& event, const libraries::ProcessorCount& processors) {
        told_by_runtime_[event.process] = processors.count;
      },
      whole_trace);
  events.on<libraries::CounterValue>(
      [this](const Event& event, const libraries::CounterValue& counter) {
        if (counter.name == "dotnet.process.cpu.count" && counter.level > 0.0 && counter.level < UINT16_MAX)
          told_by_runtime_[event.process] = static_cast<uint32_t>(*counter.level);
      },
      whole_trace);
  events.on<collector::ProcessUsage>(
      [this](const Event& event, const collector::ProcessUsage& usage) {
        worked_out_[event.process] = usage.cores;
      },
      whole_trace);
}

std::optional<uint32_t> ProcessorCounts::of(ProcessId process) const {
  for (const auto* const counts : {&told_by_runtime_, &worked_out_}) {
    const auto found = counts->find(process);
    if (found != counts->end() && found->second > 0) return found->second;
  }
  return std::nullopt;
}

}  // namespace pvanalyze
