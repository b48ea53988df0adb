#include <deque>
#include <random>

#include "pvanalyze/base/ranking.h"
#include "support/check.h"
#include "support/read_back.h"

namespace pvanalyze::test {
namespace {

// Writes as the runtime does: regions of runs, each run one thread's next events. Every event has a time of
// its own, so there is one right order.
class RandomTrace {
 public:
  explicit RandomTrace(uint32_t seed)
      : random_(seed),
        spec_{.version = chance(2) ? Version::v4 : Version::v6,
              .compressed = !chance(4),
              .pointer_size = static_cast<uint8_t>(chance(2) ? 4 : 8)},
        builder_(spec_),
        ticks_(spec_.start_ticks) {
    for (uint32_t id = 0; id < type_count; ++id) builder_.define({"App", id});
    for (uint64_t regions = 1 + below(3); regions > 0; --regions) write_region();
    file = builder_.finish();
  }

  Buffer file;
  std::vector<EventSpec> events;  // in time order
  uint64_t lost_events = 0;

 private:
  static constexpr uint32_t type_count = 200;
  static constexpr uint64_t thread_count = 5;

  uint64_t below(uint64_t bound) { return random_() % bound; }
  bool chance(uint64_t one_in) { return below(one_in) == 0; }

  EventSpec next_event(uint64_t thread) {
    ticks_ += static_cast<Ticks>(1 + below(uint64_t{1} << below(30)));
    EventSpec event{.type = static_cast<TypeId>(1 + below(type_count)),
                    .thread = chance(8) ? random_() >> 1 : thread,
                    .capture_thread = thread,
                    .lost_before = chance(20) ? 3U : 0U,
                    .ticks = ticks_};
    for (uint64_t size = below(4) * below(60); size > 0; --size) event.payload.u8(random_());
    for (uint64_t depth = below(4); depth > 0; --depth) event.stack.push_back(0xFFFFFFF0 + below(3));
    lost_events += event.lost_before;
    return events.emplace_back(event);
  }

  void write_region() {
    std::vector<std::deque<EventSpec>> queues(thread_count);
    for (uint64_t count = below(300); count > 0; --count) {
      const uint64_t thread = below(thread_count);
      queues[thread].push_back(next_event(thread + 1));
    }
    const auto next_ticks = [](const auto& queue) {
      return queue.empty() ? latest_ticks : *queue.front().ticks;
    };
    while (std::erase_if(queues, [](const auto& queue) { return queue.empty(); }), !queues.empty()) {
      sort_by(queues, next_ticks);
      const uint64_t chosen = below(queues.size());
      queues[chosen].front().sorted = chosen == 0 && chance(2);
      for (uint64_t run = 1 + below(20); run > 0 && !queues[chosen].empty(); --run) {
        builder_.add(queues[chosen].front());
        queues[chosen].pop_front();
        if (chance(25)) builder_.end_block();
      }
    }
    builder_.sequence_point(chance(2));
  }

  std::mt19937_64 random_;
  TraceSpec spec_;
  TraceBuilder builder_;
  Ticks ticks_;
};

bool is_same_event(const EventSpec& written, const ReadEvent& read) {
  return static_cast<uint32_t>(written.type) == read.type + 1 && written.ticks == read.ticks &&
         written.thread == static_cast<uint64_t>(read.thread) && written.payload.bytes() == read.payload &&
         written.stack == read.stack;
}

}  // namespace

TEST_CASE("what the builder writes the reader reads back in time order", "[property]") {
  for (uint32_t seed = 1; seed <= 200; ++seed) {
    CAPTURE(seed);
    const RandomTrace trace(seed);
    const ReadBack back = read_back(trace.file);
    REQUIRE(std::equal(trace.events.begin(), trace.events.end(), back.events.begin(), back.events.end(),
                       is_same_event));
    REQUIRE(back.report.damage.lost_events == trace.lost_events);
    REQUIRE(back.report.damage.damaged_blocks == 0);
    // Counting takes a path of its own, which looks at no single event.
    REQUIRE(json_of(trace.file, "info")["eventCount"] == trace.events.size());
  }
}

}  // namespace pvanalyze::test
