#include "pvanalyze/analysis/cpu/cpu_counter.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pvanalyze {
namespace {

bool is_counter_amount(std::optional<double> number) {
  constexpr double beyond_any_machine = 1e9;
  return number >= 0 && number < beyond_any_machine;
}

}  // namespace

CpuCounter::CpuCounter(Dispatcher& events) : processor_counts_(events) {
  events.on<collector::ProcessUsage>(
      [this](const Event& event, const collector::ProcessUsage& usage) { add_reading(event, usage); },
      whole_trace);
  events.on<libraries::CounterValue>(
      [this](const Event& event, const libraries::CounterValue& value) {
        if (value.name == "dotnet.process.cpu.time") add_time(event, value);
        if (value.name == "cpu-usage" && event.type->provider == libraries::runtime_counters &&
            is_counter_amount(value.level))
          processes_[event.process].usages.push_back({event.time_ms, *value.level});
      },
      whole_trace);
}

void CpuCounter::add_reading(const Event& event, const collector::ProcessUsage& usage) {
  Values& values = processes_[event.process];
  const std::optional<Reading> before =
      std::exchange(values.last_reading, Reading{event.time_ms, usage.cpu_ns});
  if (before && before->time_ms < event.time_ms && before->cpu_ns <= usage.cpu_ns)
    values.read.push_back(
        {before->time_ms, event.time_ms, static_cast<double>(usage.cpu_ns - before->cpu_ns) / 1e6});
}

// The meter gives user and system time in seconds, one right after the other. The first two have no change.
void CpuCounter::add_time(const Event& event, const libraries::CounterValue& value) {
  constexpr double same_interval_ms = 50;
  Values& values = processes_[event.process];
  const bool has_change = is_counter_amount(value.change);
  if (!values.published_ms || event.time_ms - *values.published_ms > same_interval_ms) {
    if (has_change && values.published_ms) values.times.push_back({*values.published_ms, event.time_ms, 0});
    values.published_ms = event.time_ms;
  }
  if (has_change && !values.times.empty()) values.times.back().cpu_ms += 1000 * *value.change;
}

std::vector<CpuInterval> CpuCounter::intervals(ProcessId process,
                                               std::optional<uint32_t> machine_cores) const {
  const Values* const values = processes_.find(process);
  if (values == nullptr) return {};
  if (!values->read.empty()) return values->read;
  // `cpu-usage` is a percentage of the cores that the runtime may use.
  std::optional<uint32_t> cores = processor_counts_.of(process);
  if (!cores) cores = machine_cores;
  if (!values->times.empty() || !cores) return values->times;

  // Before .NET 7 the fraction is cut off, which on many cores is much of a thread.
  const std::vector<Usage>& usages = values->usages;
  const auto is_whole = [](const Usage& usage) { return usage.percent == std::floor(usage.percent); };
  const double lost_percent = std::all_of(usages.begin(), usages.end(), is_whole) ? 0.5 : 0;

  // The first value has no reading before it, and says about 0.
  std::vector<CpuInterval> intervals;
  for (size_t i = 1; i < usages.size(); ++i) {
    const Usage& usage = usages[i];
    const double length_ms = std::max(0.0, usage.time_ms - usages[i - 1].time_ms);
    const double share = std::min(100.0, usage.percent + lost_percent) / 100;
    intervals.push_back({usage.time_ms - length_ms, usage.time_ms, share * *cores * length_ms});
  }
  return intervals;
}

}  // namespace pvanalyze
