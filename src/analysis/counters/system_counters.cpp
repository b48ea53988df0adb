#include "pvanalyze/analysis/counters/system_counters.h"

#include <utility>

#include "pvanalyze/schema/collector/usage_events.h"

namespace pvanalyze {

SystemCounters::SystemCounters(Dispatcher& events, Listener listener)
    : window_(events.window()), listener_(std::move(listener)) {
  events.on<collector::ProcessUsage>(
      [this](const Event& event, const collector::ProcessUsage& usage) {
        tell_change(event, {"process.cpu.time", "s", "CPU time of all threads"},
                    static_cast<double>(usage.cpu_ns) / 1e9);
        tell_level(event, {"process.memory.resident", "By", "Working set"},
                   static_cast<double>(usage.resident_bytes));
        tell_level(event, {"process.memory.private", "By", "Memory that the process has for itself alone"},
                   static_cast<double>(usage.private_bytes));
        tell_level(event, {"process.thread.count", "", "Threads"}, usage.threads);
      },
      whole_trace);
  events.on<collector::ContainerCpu>(
      [this](const Event& event, const collector::ContainerCpu& cpu) {
        tell_level(event, {"container.cpu.limit", "cores", "CPU quota"}, cpu.quota_millicores / 1000.0);
        tell_change(event,
                    {"container.cpu.throttled", "s", "Time stopped by the quota, summed over the cores"},
                    static_cast<double>(cpu.throttled_ns) / 1e9);
      },
      whole_trace);
  events.on<collector::ContainerMemory>([this](const Event& event, const collector::ContainerMemory& memory) {
    tell_level(event, {"container.memory.limit", "By", "Memory limit"},
               static_cast<double>(memory.limit_bytes));
    tell_level(event,
               {"container.memory.used", "By", "Memory that counts towards the limit, less cached files"},
               static_cast<double>(memory.used_bytes));
  });
}

void SystemCounters::tell_level(const Event& event, const Series& series, double level) {
  tell(event, series, {.kind = libraries::CounterKind::gauge, .level = level});
}

void SystemCounters::tell_change(const Event& event, const Series& series, double total) {
  auto [last, is_first] = totals_[event.process].try_emplace(series.name, total);
  const double change = total - std::exchange(last.value(), total);
  if (!is_first && change >= 0)
    tell(event, series, {.kind = libraries::CounterKind::counter, .change = change});
}

void SystemCounters::tell(const Event& event, const Series& series, libraries::CounterValue value) {
  if (!window_.contains(event.time_ms)) return;
  value.meter = system_counters_source;
  value.name = series.name;
  value.unit = series.unit;
  value.display_name = series.description;
  listener_(event, value);
}

}  // namespace pvanalyze
