#include "pvanalyze/analysis/counters/resource_usage.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace pvanalyze {
namespace {

struct LevelCounter {
  std::string_view name;
  Level ProcessResources::*level;
  double scale = 1;
};

constexpr auto level_counters = std::to_array<LevelCounter>({
    {"working-set", &ProcessResources::resident_bytes, 1e6},
    {"dotnet.process.memory.working_set", &ProcessResources::resident_bytes},
    {"active-timer-count", &ProcessResources::timers},
    {"dotnet.timer.count", &ProcessResources::timers},
    {"assembly-count", &ProcessResources::assemblies},
    {"dotnet.assembly.count", &ProcessResources::assemblies},
});

// A counter that has gone back was started anew, as for a new thread with the same id.
uint64_t rise_of(uint64_t before, uint64_t now) {
  return now >= before ? now - before : now;
}

double rise_in_ms(uint64_t before_ns, uint64_t now_ns) {
  return static_cast<double>(rise_of(before_ns, now_ns)) / 1e6;
}

}  // namespace

void Level::add(Source source, double time_ms, double value) {
  constexpr size_t most_points = 4096;
  if (source < source_ || !std::isfinite(value)) return;
  if (source > source_) *this = {};
  source_ = source;
  peak_ = std::max(peak_.value_or(value), value);
  if (points_.size() > 1 && points_.back().time_ms - points_[points_.size() - 2].time_ms < least_gap_ms_)
    points_.pop_back();
  if (points_.size() == most_points) {
    for (size_t kept = 0; kept < most_points / 2; ++kept) points_[kept] = points_[2 * kept];
    points_.resize(most_points / 2);
    least_gap_ms_ = (time_ms - points_.front().time_ms) / static_cast<double>(points_.size());
  }
  points_.push_back({time_ms, value});
}

ResourceUsage::ResourceUsage(Dispatcher& events) : window_(events.window()) {
  constexpr Level::Source read = Level::Source::operating_system;
  events.on<collector::ProcessUsage>([this](const Event& event, const collector::ProcessUsage& usage) {
    ProcessResources& process = processes_[event.process];
    process.resident_bytes.add(read, event.time_ms, static_cast<double>(usage.resident_bytes));
    process.private_bytes.add(read, event.time_ms, static_cast<double>(usage.private_bytes));
    process.threads.add(read, event.time_ms, usage.threads);
  });
  events.on<collector::ContainerMemory>([this](const Event& event, const collector::ContainerMemory& memory) {
    ProcessResources& process = processes_[event.process];
    process.container_bytes.add(read, event.time_ms, static_cast<double>(memory.used_bytes));
    process.memory_limit_bytes = memory.limit_bytes;
  });
  events.on<libraries::CounterValue>(
      [this](const Event& event, const libraries::CounterValue& counter) { add_counter(event, counter); });
  events.on<collector::ContainerCpu>(
      [this](const Event& event, const collector::ContainerCpu& now) { add_throttling(event, now); },
      whole_trace);
  events.on<collector::ProcessCpu>(
      [this](const Event& event, const collector::ProcessCpu& /*poll*/) { ++latest_[event.process].polls; },
      whole_trace);
  events.on<collector::ThreadCpu>(
      [this](const Event& event, const collector::ThreadCpu& now) { add_thread(event, now); }, whole_trace);
}

void ResourceUsage::add_counter(const Event& event, const libraries::CounterValue& counter) {
  const bool is_meter = !counter.meter.empty();
  if (!counter.level || (is_meter ? counter.meter : event.type->provider) != libraries::runtime_counters)
    return;
  for (const auto& [name, level, scale] : level_counters) {
    if (name != counter.name) continue;
    (processes_[event.process].*level)
        .add(is_meter ? Level::Source::meter : Level::Source::event_counter, event.time_ms,
             *counter.level * scale);
  }
}

// The first poll is only a baseline. A thread that it lacks has started since, with counters of 0.
void ResourceUsage::add_thread(const Event& event, const collector::ThreadCpu& now) {
  Latest& latest = latest_[event.process];
  const collector::ThreadCpu before = std::exchange(latest.threads[now.thread], now);
  if (latest.polls < 2 || !window_.contains(event.time_ms)) return;
  ThreadTimes& times = processes_[event.process].thread_times[ThreadId{now.thread}];
  times.cpu_ms += rise_in_ms(before.cpu_ns, now.cpu_ns);
  times.ready_ms += rise_in_ms(before.ready_ns, now.ready_ns);
}

void ResourceUsage::add_throttling(const Event& event, const collector::ContainerCpu& now) {
  const std::optional<collector::ContainerCpu> before = std::exchange(latest_[event.process].container, now);
  if (!before || !window_.contains(event.time_ms)) return;
  std::optional<Throttling>& sum = processes_[event.process].throttling;
  if (!sum) sum.emplace();
  sum->quota_cores = now.quota_millicores / 1000.0;
  sum->periods += rise_of(before->periods, now.periods);
  sum->throttled_periods += rise_of(before->throttled_periods, now.throttled_periods);
  sum->throttled_ms += rise_in_ms(before->throttled_ns, now.throttled_ns);
}

}  // namespace pvanalyze
