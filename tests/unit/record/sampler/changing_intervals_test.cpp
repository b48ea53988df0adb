#include "pvanalyze/record/sampler/changing_intervals.h"

#include "fake_rings.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

// The weight of so many samples, in µs.
int64_t weigh_samples(record::ChangingIntervals& intervals, int count, uint32_t thread, size_t processor) {
  std::chrono::nanoseconds sum{};
  for (int at = 0; at < count; ++at)
    sum += intervals.weigh({.thread = thread, .interval = std::chrono::microseconds(1000)}, processor);
  return sum / std::chrono::microseconds(1);
}

}  // namespace

TEST_CASE("a busy thread's interval changes, and its samples weigh what it is", "[sampler]") {
  FakeRings rings;
  rings.next_interval = std::chrono::microseconds(800);
  record::ChangingIntervals intervals(rings);
  CHECK(weigh_samples(intervals, 45, FakeRings::original_thread, 3) == 45'000);
  CHECK(weigh_samples(intervals, 30, FakeRings::original_thread, 0) == 30'000);
  intervals.change_due_ones();
  CHECK(rings.redrawn_processors == std::vector<size_t>{3});
  CHECK(weigh_samples(intervals, 1, FakeRings::original_thread, 0) == 1000);
  CHECK(weigh_samples(intervals, 40, FakeRings::original_thread, 3) == 500 + 40 * 800);

  rings.next_interval = std::chrono::microseconds(1200);
  intervals.change_due_ones();
  CHECK(weigh_samples(intervals, 2, FakeRings::original_thread, 3) == 400 + 2 * 1200);
}

TEST_CASE("a thread keeps its interval if it inherited it, or if the kernel refuses another", "[sampler]") {
  FakeRings rings;
  record::ChangingIntervals intervals(rings);
  for (int round = 0; round < 2; ++round) {
    CHECK(weigh_samples(intervals, 50, FakeRings::original_thread, 0) == 50'000);
    CHECK(weigh_samples(intervals, 50, 77, 1) == 50'000);
    intervals.change_due_ones();
  }
  CHECK(rings.redrawn_processors == std::vector<size_t>{0});
}

}  // namespace pvanalyze::test
