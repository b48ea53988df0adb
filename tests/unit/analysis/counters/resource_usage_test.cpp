#include "pvanalyze/analysis/counters/resource_usage.h"

#include "pvanalyze/sources/open.h"
#include "support/check.h"
#include "support/files.h"
#include "support/stored_events.h"

namespace pvanalyze::test {
namespace {

ProcessResources resources_in(const Buffer& trace, Window window = {}) {
  Dispatcher events(window);
  const ResourceUsage usage(events);
  open_input(input::Input(std::make_shared<MemoryStorage>(trace)), {})->read(events, {});
  REQUIRE(usage.processes().size() == 1);
  return usage.processes().begin()->second;
}

// Each second a thread runs for 100 ms and is kept from a core for 300, and its container is throttled 4
// times.
RuntimeTrace throttled_trace() {
  constexpr uint64_t ms = 1'000'000;
  RuntimeTrace trace;
  for (uint32_t second = 0; second <= 3; ++second) {
    const double at_ms = 1000.0 * second;
    const uint64_t age = 50 + second;
    store(trace, at_ms, collector::ProcessCpu{{}, 100 * ms * age});
    store(trace, at_ms, collector::ThreadCpu{{}, 7, 100 * ms * age, 300 * ms * age});
    store(trace, at_ms, collector::ProcessUsage{{}, 100 * ms * age, 1000 * age, 10 * age, 5 + second, 1});
    store(trace, at_ms, collector::ContainerCpu{{}, 500, 10 * age, 4 * age, 250 * ms * age});
    store(trace, at_ms, collector::ContainerMemory{{}, 90'000, 1100 * age});
  }
  return trace;
}

}  // namespace

TEST_CASE("throttling and the wait for a core count from the start of the window", "[counters]") {
  const auto [from_ms, seconds] = GENERATE(std::pair(0.0, 3U), std::pair(1500.0, 2U));
  ProcessResources process = resources_in(throttled_trace().finish(), {from_ms});
  CHECK(process.throttling.value().quota_cores == 0.5);
  CHECK(process.throttling.value().periods == uint64_t{10} * seconds);
  CHECK(process.throttling.value().throttled_periods == uint64_t{4} * seconds);
  CHECK(process.throttling.value().throttled_ms == 250 * seconds);
  CHECK(process.thread_times[ThreadId{7}].cpu_ms == 100 * seconds);
  CHECK(process.thread_times[ThreadId{7}].ready_ms == 300 * seconds);
  CHECK(process.resident_bytes.peak() == 53'000);
  CHECK(process.threads.points().back().value == 8);
  CHECK(process.memory_limit_bytes == 90'000);
}

TEST_CASE("counters shows what was read from the operating system", "[counters]") {
  const Document series = json_of(throttled_trace().finish(), "counters")["series"];
  CHECK(real(row_with(series, "name", "process.cpu.time")["total"]) == about(0.3));
  CHECK(real(row_with(series, "name", "container.cpu.throttled")["total"]) == about(0.75));
  CHECK(row_with(series, "name", "process.memory.resident")["last"] == 53'000);
  CHECK(row_with(series, "name", "process.thread.count")["min"] == 5);
}

TEST_CASE("without readings the runtime's counters tell the working set, in bytes", "[counters]") {
  const ProcessResources process =
      resources_in(real_trace(GENERATE("clinic-counters-net8", "clinic-counters-net10")));
  CHECK(process.resident_bytes.peak() > 30e6);
  CHECK(process.resident_bytes.peak() < 300e6);
  CHECK(process.assemblies.peak() > 50);
  CHECK_FALSE(process.threads.peak());
}

TEST_CASE("a level keeps its ends and its peak, and stays small", "[counters]") {
  Level level;
  level.add(Level::Source::event_counter, 0, 1e9);
  for (int second = 1; second <= 100'000; ++second)
    level.add(Level::Source::meter, 1000.0 * second, second == 777 ? 5e5 : second);
  level.add(Level::Source::event_counter, 1e9, 1e9);
  CHECK(level.points().size() <= 4096);
  CHECK(level.points().front().value == 1);
  CHECK(level.points()[level.points().size() / 2].value == within_percent(50'000, 20));
  CHECK(level.points().back().value == 100'000);
  CHECK(level.peak() == 5e5);
}

}  // namespace pvanalyze::test
