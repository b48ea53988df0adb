#include "pvanalyze/record/sampler/changing_intervals.h"

#include "fake_rings.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

// The weight of so many samples, in µs.
int64_t weigh_samples(record::ChangingIntervals& intervals, int count, uint64_t timer, uint32_t thread = 1) {
  std::chrono::nanoseconds sum{};
  for (int at = 0; at < count; ++at)
    sum += intervals.weigh({.thread = thread, .timer = timer, .interval = std::chrono::microseconds(1000)});
  return sum / std::chrono::microseconds(1);
}

}  // namespace

TEST_CASE("a busy thread's interval changes, and its samples weigh what it is", "[sampler]") {
  FakeRings rings;
  rings.next_interval = std::chrono::microseconds(800);
  record::ChangingIntervals intervals(rings);
  CHECK(weigh_samples(intervals, 45, 3) == 45'000);
  CHECK(weigh_samples(intervals, 30, 0) == 30'000);
  intervals.change_due_ones();
  CHECK(rings.redrawn_timers == std::vector<uint64_t>{3});
  CHECK(weigh_samples(intervals, 1, 0) == 1000);
  CHECK(weigh_samples(intervals, 40, 3) == 500 + 40 * 800);

  rings.next_interval = std::chrono::microseconds(1200);
  intervals.change_due_ones();
  CHECK(weigh_samples(intervals, 2, 3) == 400 + 2 * 1200);
}

TEST_CASE("a timer keeps its interval if it is inherited, or if the kernel refuses another", "[sampler]") {
  FakeRings rings;
  record::ChangingIntervals intervals(rings);
  for (int round = 0; round < 2; ++round) {
    CHECK(weigh_samples(intervals, 50, 0) == 50'000);
    CHECK(weigh_samples(intervals, 50, FakeRings::first_inherited_timer) == 50'000);
    intervals.change_due_ones();
  }
  CHECK(rings.redrawn_timers == std::vector<uint64_t>{0});
}

TEST_CASE("two threads that swap their timers swap their intervals too", "[sampler]") {
  FakeRings rings;
  rings.next_interval = std::chrono::microseconds(1200);
  record::ChangingIntervals intervals(rings);
  constexpr uint32_t starter = 1;
  constexpr uint32_t new_thread = 2;
  CHECK(weigh_samples(intervals, 40, 0, starter) == 40'000);
  intervals.change_due_ones();
  CHECK(weigh_samples(intervals, 10, FakeRings::first_inherited_timer, starter) == 10'000);
  CHECK(weigh_samples(intervals, 10, 0, new_thread) == 500 + 10 * 1200);
}

}  // namespace pvanalyze::test
