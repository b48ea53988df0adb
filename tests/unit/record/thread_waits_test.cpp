#include "pvanalyze/record/probes/thread_waits.h"

#include <random>

#include "pvanalyze/schema/collector/wait_events.h"
#include "support/check.h"
#include "support/copier_rig.h"
#include "support/read_back.h"

namespace pvanalyze::test {
namespace {

// What one thread does in a millisecond: it sleeps at an address, or has one of these states.
constexpr uint64_t running = 0;
constexpr uint64_t ready = 1;

// The time that the stored waits give each address, in ms. The thread is read every 20 ms.
std::map<uint64_t, double> stored_waits_of(const std::vector<uint64_t>& life) {
  CopierRig rig;
  rig.take(TraceBuilder().finish());
  uint64_t state = running;
  record::ThreadWaits waits(
      [&state](const ThreadReading& /*thread*/) -> record::ThreadWaits::Stack {
        if (state <= ready) return {};
        return [address = state] { return std::vector{address}; };
      },
      400);
  ThreadReading thread{.thread = 7};
  bool has_changed = true;
  for (size_t ms = 0; ms < life.size(); ++ms) {
    state = life[ms];
    if (ms % 20 == 0) {
      thread.sleeps_in = state <= ready ? "0" : "futex_wait";
      CpuReading reading;
      if (std::exchange(has_changed, false)) reading.changed_threads = {thread};
      waits.add(CopierRig::at(static_cast<double>(ms)), reading, rig.copier.added());
    }
    if (state <= ready) (state == running ? thread.cpu_ns : thread.ready_ns) += 1'000'000;
    has_changed = has_changed || state <= ready;
  }
  waits.end_all(rig.copier.added());

  std::map<uint64_t, double> sums_ms;
  for (const ReadEvent& event : read_back(rig.finish()).events) {
    collector::ThreadWaited wait;
    if (event.stack.empty() || !collector::ThreadWaited::read(event.payload, wait)) continue;
    CHECK(event.thread == 7);
    CHECK(wait.duration_ns < 1'100'000'000);
    sums_ms[event.stack.at(0)] += static_cast<double>(wait.duration_ns) / 1e6;
  }
  return sums_ms;
}

}  // namespace

TEST_CASE("a thread that sleeps throughout has waited for all of the recording", "[record]") {
  CHECK(stored_waits_of(std::vector<uint64_t>(3501, 0xA0)) == std::map<uint64_t, double>{{0xA0, 3500}});
  CHECK(stored_waits_of(std::vector<uint64_t>(3501, ready)).empty());
}

TEST_CASE("stored waits add up to the time asleep, and divide it as the thread did", "[record]") {
  const uint32_t longest_ms = GENERATE(4U, 30U, 300U);
  std::mt19937 random(longest_ms);
  std::vector<uint64_t> life;
  std::map<uint64_t, double> true_ms;
  const auto spend = [&](uint64_t state, uint32_t most_ms) {
    const size_t length = 1 + random() % most_ms;
    life.insert(life.end(), length, state);
    true_ms[state] += static_cast<double>(length);
  };
  while (life.size() < 60'000) {
    for (const uint64_t address : {0xA0U, 0xB0U}) {
      spend(address, address == 0xA0 ? 3 * longest_ms : longest_ms);
      spend(ready, 2);
      spend(running, longest_ms);
    }
  }
  std::map<uint64_t, double> stored_ms = stored_waits_of(life);
  CAPTURE(longest_ms);
  CHECK(stored_ms[0xA0] + stored_ms[0xB0] == within_percent(true_ms[0xA0] + true_ms[0xB0], 0.5));
  CHECK(stored_ms[0xB0] == within_percent(true_ms[0xB0], 12));
}

}  // namespace pvanalyze::test
