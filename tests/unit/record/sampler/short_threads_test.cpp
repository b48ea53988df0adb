#include "pvanalyze/record/sampler/short_threads.h"

#include <array>
#include <cmath>
#include <random>

#include "fake_rings.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

using std::chrono::microseconds;

struct ThreadChurn {
  static constexpr uint32_t starter = 1;
  static constexpr microseconds usual{900};

  // One a millisecond.
  void start_and_end(int count) {
    for (int at = 0; at < count; ++at) {
      threads.note(record::PerfThreadStart{1, starter}, now);
      threads.note(record::PerfThreadEnd{1, ++last_thread}, now);
      pass(1);
    }
  }

  void pass(int ms) { threads.steer(now += std::chrono::milliseconds(ms)); }

  bool keeps(uint32_t thread, std::chrono::nanoseconds interval) {
    return threads.keeps({.thread = thread, .interval = interval});
  }

  FakeRings rings;
  record::ShortThreads threads{rings};
  record::Instant now;
  uint32_t last_thread = 100;
};

}  // namespace

TEST_CASE("new threads are sampled closely only while threads end often", "[sampler]") {
  ThreadChurn churn;
  for (int at = 0; at < 200; ++at) churn.threads.note(record::PerfThreadStart{1, 5}, churn.now);
  for (int at = 0; at < 50; ++at) {
    churn.start_and_end(1);
    churn.pass(100);
    REQUIRE(churn.rings.watched.empty());
  }
  churn.start_and_end(30);
  CHECK(churn.rings.watched == std::vector{ThreadChurn::starter});
  churn.pass(500);
  CHECK(churn.threads.samples_closely());
  churn.pass(600);
  CHECK(churn.rings.watched.empty());
  CHECK_FALSE(churn.threads.samples_closely());
}

TEST_CASE("a busy program is not sampled closely for the sake of a few short threads", "[sampler]") {
  ThreadChurn churn;
  for (int at = 0; at < 100; ++at) {
    for (int sample = 0; sample < 20; ++sample) churn.keeps(5, ThreadChurn::usual);
    churn.start_and_end(1);
  }
  CHECK_FALSE(churn.threads.samples_closely());
}

TEST_CASE("a thread's time counts by its close samples or by the usual ones, never by both", "[sampler]") {
  ThreadChurn churn;
  churn.start_and_end(30);
  const std::chrono::nanoseconds first_interval = churn.rings.close_interval;
  CHECK(churn.keeps(ThreadChurn::starter, first_interval));
  CHECK_FALSE(churn.keeps(ThreadChurn::starter, ThreadChurn::usual));
  churn.keeps(7, first_interval);
  CHECK_FALSE(churn.keeps(7, ThreadChurn::usual));
  CHECK(churn.keeps(8, ThreadChurn::usual));

  // The thread lives on, and a sample from before the renewal is still in the ring.
  churn.start_and_end(60);
  CHECK_FALSE(churn.keeps(7, first_interval));
  CHECK(churn.keeps(7, ThreadChurn::usual));
}

TEST_CASE("of many starters, the busiest are watched", "[sampler]") {
  ThreadChurn churn;
  for (uint32_t starter = 10; starter < 90; ++starter)
    churn.threads.note(record::PerfThreadStart{1, starter}, churn.now);
  churn.threads.note(record::PerfThreadStart{1, 80}, churn.now);
  churn.start_and_end(30);
  REQUIRE(churn.rings.watched.size() == 16);
  CHECK(churn.rings.watched[0] == ThreadChurn::starter);
  CHECK(churn.rings.watched[1] == 80);
}

TEST_CASE("where close sampling is refused, the usual samples count", "[sampler]") {
  ThreadChurn churn;
  churn.rings.allows_close_sampling = false;
  churn.start_and_end(30);
  CHECK_FALSE(churn.threads.samples_closely());
  CHECK(churn.keeps(7, ThreadChurn::usual));

  // It is not asked for again at once.
  churn.rings.watched.clear();
  churn.start_and_end(10);
  CHECK(churn.rings.watched.empty());
}

TEST_CASE("threads that all do the same short work get their time, in the right places", "[sampler]") {
  std::mt19937 random(23);
  for (int round = 0; round < 20; ++round) {
    // A thread's start, and then two methods.
    const microseconds start(120);
    const std::array<microseconds, 2> lengths{microseconds(200 + random() % 800),
                                              microseconds(200 + random() % 800)};
    constexpr int count = 3000;
    ThreadChurn churn;
    churn.start_and_end(30);
    std::array<std::chrono::nanoseconds, 2> found{};
    for (int at = 0; at < count; ++at) {
      const std::chrono::nanoseconds interval = churn.rings.close_interval;
      for (auto time = interval; time < start + lengths[0] + lengths[1]; time += interval) {
        if (churn.keeps(churn.last_thread + 1, interval) && time >= start)
          found.at(time < start + lengths[0] ? 0 : 1) += record::ShortThreads::kept_weight;
      }
      churn.start_and_end(1);
    }
    for (size_t part = 0; part < 2; ++part) {
      CAPTURE(part, lengths[0].count(), lengths[1].count());
      CHECK(std::abs(found.at(part) / (lengths.at(part) * 1.0 * count) - 1) < 0.2);
    }
  }
}

}  // namespace pvanalyze::test
