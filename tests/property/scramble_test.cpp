// Changed bytes mostly spoil a whole block. Here the file stays sound and the events lie, which is what
// reaches the analyzers.
#include <array>
#include <random>

#include "support/check.h"
#include "support/read_back.h"

namespace pvanalyze::test {
namespace {

void scramble(EventSpec& event, std::mt19937_64& random) {
  constexpr std::array<uint64_t, 8> extremes = {
      0, 1, 2, 0x7FFFFFFF, 0xFFFFFFFF, ~uint64_t{0}, ~uint64_t{0} >> 1, 0x7FEFFFFFFFFFFFFF};
  const uint64_t extreme = extremes.at(random() % extremes.size());
  Buffer payload = event.payload.bytes();
  switch (random() % 8) {
    case 0: event.ticks = static_cast<Ticks>(extreme); break;
    case 1: event.ms = static_cast<double>(random() % 30); break;
    case 2: event.thread = extreme; break;
    case 3: event.process = static_cast<uint32_t>(extreme); break;
    case 4: event.stack.push_back(extreme); break;
    case 5: payload.resize(random() % (payload.size() + 8)); break;
    default:
      for (size_t at = 2 * (random() % (payload.size() / 2 + 1)), byte = 0; byte < 8 && at < payload.size();
           ++byte) {
        payload[at++] = static_cast<uint8_t>(extreme >> 8 * byte);
      }
  }
  event.payload = Payload().raw(payload);
}

// Some events are dropped, some repeated, and about one in `rarity` is changed.
Buffer scrambled(const ReadBack& story, uint64_t rarity, std::mt19937_64& random) {
  TraceBuilder builder({.version = random() % 2 == 0 ? Version::v4 : Version::v6});
  for (const EventType& type : story.types) builder.define({type.provider, type.id, type.version, type.name});
  for (const ReadEvent& read : story.events) {
    for (uint64_t copies = random() % rarity == 0 ? random() % 4 : 1; copies > 0; --copies) {
      EventSpec event{static_cast<TypeId>(read.type + 1), read.ms, static_cast<uint64_t>(read.thread),
                      Payload().raw(read.payload), read.stack};
      if (random() % rarity == 0) scramble(event, random);
      builder.add(event);
    }
  }
  return builder.finish();
}

}  // namespace

TEST_CASE("events that lie never break the contract", "[property]") {
  const ReadBack story = read_back(trace_of_everything());
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    std::mt19937_64 random(seed);
    const std::string& line = every_command_line()[seed % every_command_line().size()];
    const Result result = run(scrambled(story, 1 + seed % 7, random), line);
    CAPTURE(seed, line, result.err);
    REQUIRE(result.code == 0);
    REQUIRE(keeps_the_contract(line, result));
  }
}

}  // namespace pvanalyze::test
