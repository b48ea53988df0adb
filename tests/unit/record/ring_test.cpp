#include "pvanalyze/record/ring/ring.h"

#include <random>

#include "support/buffer_writer.h"
#include "support/check.h"
#include "support/files.h"
#include "support/read_back.h"

namespace pvanalyze::test {
namespace {

// Plays a file as if it were live, with a time that follows its blocks.
class RingPlayer final : public record::TraceSink {
 public:
  RingPlayer(record::RingLimits limits, const Buffer& file) : ring(limits) {
    record::StreamSplitter splitter;
    splitter.take(file, *this);
    ring.end(splitter.state() == record::StreamSplitter::State::complete);
  }

  void begin(const TraceHeader& header) override { ring.begin(header); }
  void end(bool /*is_whole*/) override {}

  void add(const record::TraceBlock& block) override {
    ring.add(block);
    if (block.time()) ring.advance_to(now_ = std::max(now_, block.time()->last));
    largest_size = std::max(largest_size, ring.size());
  }

  Buffer saved(Ticks until = latest_ticks) {
    Buffer file;
    record::TraceWriter writer = writer_into(file);
    ring.save(writer, until);
    return file;
  }

  record::Ring ring;
  uint64_t largest_size = 0;

 private:
  Ticks now_ = earliest_ticks;
};

using PingAndStack = std::pair<Ticks, Stack>;

std::vector<PingAndStack> pings_between(const ReadBack& trace, Ticks from, Ticks until) {
  std::vector<PingAndStack> pings;
  for (const ReadEvent& event : trace.events) {
    if (event.ticks >= from && event.ticks <= until) pings.emplace_back(event.ticks, event.stack);
  }
  return pings;
}

// Ten seconds of three threads, whose blocks overlap in time, and whose stacks are used again blocks later.
Buffer random_pings(std::mt19937& random) {
  TraceBuilder builder;
  const TypeId ping = builder.define({.provider = "App", .name = "Ping"});
  for (int tenth = 0; tenth < 100; ++tenth) {
    for (uint64_t thread = 1; thread <= 3; ++thread) {
      for (int step = 0; step < 10; ++step) {
        const double ms = 100 * tenth + 10 * step + static_cast<double>(thread) + 0.5;
        builder.add({.type = ping, .ms = ms, .thread = thread, .stack = {0x1000 + random() % 200}});
      }
      if (random() % 2 == 0) builder.end_block();
    }
    if (random() % 20 == 0) builder.sequence_point();
  }
  return builder.finish();
}

}  // namespace

TEST_CASE("a ring saves exactly the events of its last part, with their stacks and no losses", "[record]") {
  std::mt19937 random(25);
  for (int round = 0; round < 12; ++round) {
    const Buffer file = random_pings(random);
    const ReadBack whole = read_back(file);
    const Milliseconds time(500 + random() % 4000);
    const bool is_by_time = round % 2 == 0;
    const uint64_t bytes = is_by_time ? UINT32_MAX : 5000 + random() % 5000;
    RingPlayer player({is_by_time ? std::optional(time) : std::nullopt, bytes}, file);
    const Ticks until = whole.events.back().ticks - static_cast<Ticks>(random() % 200'000'000);
    const ReadBack part = read_back(player.saved(until));
    const Clock& clock = part.header.clock;

    CAPTURE(round);
    CHECK(part.events.size() > 50);
    CHECK(pings_between(part, earliest_ticks, latest_ticks) ==
          pings_between(whole, clock.start_ticks, until));
    CHECK((part.report.damage.lost_events == 0 && !part.report.damage.truncated));
    CHECK(clock.start_time->iso_utc() == whole.header.clock.to_wall_time(clock.start_ticks)->iso_utc());
    CHECK(player.largest_size <= std::min<uint64_t>(bytes, file.size() * 3 / 4));
    if (is_by_time)
      CHECK(clock.to_ms(whole.events.back().ticks) == about(static_cast<double>(time.count()), 1));
  }
}

TEST_CASE("events that come late are not dropped before a trigger can have seen them", "[record]") {
  std::mt19937 random(7);
  const Buffer file = random_pings(random);
  const ReadBack whole = read_back(file);
  const Ticks last = whole.events.back().ticks;
  RingPlayer player({Milliseconds(1000), UINT32_MAX}, file);
  CHECK_FALSE(player.ring.has_all_until(last));
  player.ring.advance_to(last + 60 * whole.header.clock.ticks_per_second);
  CHECK(player.ring.has_all_until(last));
  player.ring.hold(last, last);
  CHECK(read_back(player.saved(last)).events.size() == 300);
}

TEST_CASE("the last second of a real recording has the CPU time that the whole has in that second",
          "[record]") {
  const Buffer file = real_trace("loaded-collect-net10");
  const Buffer part = RingPlayer({Milliseconds(1000), UINT32_MAX}, file).saved();
  const double from_ms = read_back(file).header.clock.to_ms(read_back(part).header.clock.start_ticks);
  const Document expected = json_of(file, "cpustacks --from " + std::to_string(from_ms));
  const Document found = json_of(part, "cpustacks --strict");
  CHECK(from_ms > 500);
  CHECK(found["cpuBasis"] == "kernel");
  CHECK(real(found["totalCpuTimeMs"]) == within_percent(real(expected["totalCpuTimeMs"]), 5));
  CHECK(found["items"][0]["name"] == expected["items"][0]["name"]);
  CHECK_FALSE(json_of(part, "events --type ProviderEnabled").empty());
}

TEST_CASE("without a last rundown, stacks are named from an earlier one and from the loads since",
          "[record]") {
  RuntimeTrace rundown;
  const uint64_t old_method = rundown.method("App.Program", "Main");
  RuntimeTrace story;
  constexpr uint64_t new_method = 0x7000'0000;
  story.load(1, new_method, "Later");
  story.samples(9000, 9010, 1, {new_method + 1, old_method});
  Buffer killed = story.finish();
  killed.pop_back();

  RingPlayer player({Milliseconds(1000), UINT32_MAX}, killed);
  CHECK(player.ring.code().has_new_addresses());
  CHECK(player.ring.code().update(rundown.finish()));
  CHECK_FALSE(player.ring.code().has_new_addresses());
  const Buffer part = player.saved();
  CHECK_THAT(run(part, "calltree --stack-source threadtime --strict").out, has("Main") && has("Later"));
  CHECK(json_of(part, "events --type Method/Load").empty());
}

}  // namespace pvanalyze::test
