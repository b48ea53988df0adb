#include "support/check.h"
#include "support/files.h"
#include "support/read_back.h"

namespace pvanalyze::test {

TEST_CASE("the header gives the clock and the machine in every version", "[nettrace]") {
  const Version version = GENERATE(Version::netperf, Version::v4, Version::v6);
  TraceBuilder trace({.version = version, .pointer_size = 4, .process = 42, .ticks_per_second = 3'124'099});
  trace.add({.type = trace.define({"App"}), .ticks = 5'000'000 + 3'124'099});
  const ReadBack back = read_back(trace.finish());
  CHECK(back.header.format_version == static_cast<uint32_t>(version));
  CHECK(back.header.pointer_size == 4);
  CHECK(back.header.cpu_count == 4);
  CHECK(back.header.clock.start_time->iso_utc() == "2024-02-29T12:30:45Z");
  CHECK(back.events.at(0).process == 42);
  CHECK(back.report.duration_ms == 1000);
  CHECK_FALSE(back.report.damage.truncated);
}

TEST_CASE("a stack id means another stack after a sequence point", "[nettrace]") {
  TraceBuilder trace;
  const TypeId type = trace.define({"App"});
  trace.add({.type = type, .ms = 1, .stack = {0xA, 0xB}});
  trace.sequence_point();
  trace.add({.type = type, .ms = 2, .stack = {0xC}});
  trace.add({.type = type, .ms = 3});
  const ReadBack back = read_back(trace.finish());
  CHECK(back.events.at(0).stack == Stack{0xA, 0xB});
  CHECK(back.events.at(1).stack == Stack{0xC});
  CHECK(back.events.at(2).stack.empty());
}

TEST_CASE("an event keeps its activity ids and its processor in every version", "[nettrace]") {
  const Version version = GENERATE(Version::netperf, Version::v4, Version::v6);
  constexpr Guid request = Guid::of("00112233-4455-6677-8899-AABBCCDDEEFF");
  constexpr Guid parent = Guid::of("00000011-0000-0000-0000-0000be999d59");
  TraceBuilder trace({.version = version, .compressed = GENERATE(true, false)});
  const TypeId type = trace.define({"App"});
  trace.add({.type = type, .ms = 1, .activity = request, .related_activity = parent, .processor = 3});
  trace.add({.type = type, .ms = 2, .activity = request, .processor = 3});
  trace.add({.type = type, .ms = 3, .processor = 0xFFFFFFFF});
  const ReadBack back = read_back(trace.finish());
  CHECK(back.events.at(0).context.activity.text() == "00112233-4455-6677-8899-aabbccddeeff");
  CHECK(back.events.at(0).context.activity.bytes[0] == 0x33);
  CHECK(back.events.at(0).context.related_activity.text() == parent.text());
  CHECK(back.events.at(1).context.activity.text() == request.text());
  CHECK(back.events.at(1).context.related_activity.is_zero());
  CHECK(back.events.at(1).context.processor.value_or(9) == (version == Version::netperf ? 9U : 3U));
  CHECK(back.events.at(2).context.activity.is_zero());
  CHECK_FALSE(back.events.at(2).context.processor.has_value());
}

TEST_CASE("ids need not begin near 1", "[nettrace]") {
  constexpr uint32_t id = 4'000'000'000;
  TraceBuilder trace({.version = Version::v6});
  trace.add_block("", 3, Payload().u16(0).sized16(v6_definition(id, {"App"})));
  trace.add({.type = TypeId{id}, .ms = 1});
  CHECK(read_back(trace.finish()).times_ms() == std::vector<double>{1});
}

TEST_CASE("equal times go by the sorted flag and then by the thread that appeared first", "[nettrace]") {
  TraceBuilder trace;
  const TypeId type = trace.define({"App"});
  trace.add({.type = type, .ms = 1, .thread = 7});
  trace.add({.type = type, .ms = 5, .thread = 3});
  trace.add({.type = type, .ms = 5, .thread = 7});
  trace.add({.type = type, .ms = 5, .thread = 9, .sorted = true});
  CHECK(read_back(trace.finish()).threads() == std::vector<int64_t>{7, 9, 7, 3});
}

TEST_CASE("gaps in the numbering are lost events", "[nettrace]") {
  TraceBuilder trace({.version = GENERATE(Version::v4, Version::v6)});
  const TypeId type = trace.define({"App"});
  trace.add({.type = type, .ms = 1, .thread = 1, .lost_before = 3});  // before a thread's very first
  trace.add({.type = type, .ms = 2, .thread = 1, .lost_before = 20});
  trace.lose_events(2, 100);  // by a thread that wrote nothing
  CHECK(read_back(trace.finish()).report.damage.lost_events == 123);
}

TEST_CASE("a reused thread id loses nothing", "[nettrace]") {
  TraceBuilder trace({.version = GENERATE(Version::v4, Version::v6)});
  const TypeId type = trace.define({"App"});
  for (const double ms : {1.0, 2.0, 3.0}) trace.add({.type = type, .ms = ms, .thread = 5});
  trace.end_thread(5);
  trace.add({.type = type, .ms = 4, .thread = 5});
  const ReadBack back = read_back(trace.finish());
  CHECK(back.threads() == std::vector<int64_t>{5, 5, 5, 5});
  CHECK(back.report.damage.lost_events == 0);
  CHECK(json_of("info synthetic-thread-id-reuse")["lostEvents"] == 0);
}

TEST_CASE("version 6 may give out thread indexes and type ids again", "[nettrace][v6]") {
  TraceBuilder trace({.version = Version::v6});
  trace.add(
      {.type = trace.define({.provider = "App", .name = "First"}), .ms = 1, .thread = 11, .process = 10});
  trace.sequence_point(true, true);
  trace.add(
      {.type = trace.define({.provider = "App", .name = "Second"}), .ms = 2, .thread = 21, .process = 20});
  trace.add_block("", 99, Payload().raw("a block from a later minor version"));
  const Result result = run(trace.finish(), "events --format json");
  CHECK(column(result.json(), "eventName") == "First Second");
  CHECK(column(result.json(), "processId") == "10 20");
  CHECK(column(result.json(), "threadId") == "11 21");
  CHECK(result.err.empty());
}

TEST_CASE("a label gives one event another version of its layout", "[nettrace][v6]") {
  TraceBuilder trace({.version = Version::v6});
  const TypeId gc_start = trace.define({runtime_provider, 1, 1});
  trace.add({.type = gc_start, .ms = 1, .payload = Payload().u32(8).u32(1), .version = 0});
  trace.add({.type = gc_start, .ms = 2, .payload = Payload().u32(9).u32(2).u32(1).u32(0).u16(0)});
  CHECK(column(json_of(trace.finish(), "events"), "message") ==
        "Count=8, Reason=Induced Count=9, Reason=Induced, Depth=2");
}

TEST_CASE("a window or a limit leaves most of a large file unread", "[nettrace]") {
  // Damage that a full pass finds shows which blocks were read.
  TraceBuilder trace;
  const TypeId type = trace.define({.provider = "App", .name = "Bulk"});
  for (int ms = 1; ms <= 400; ++ms) {
    const TypeId used = ms == 390 ? TypeId{77} : type;
    trace.add(
        {.type = used, .ms = static_cast<double>(ms), .payload = Payload().zeros(50'000), .sorted = true});
    trace.end_block();
  }
  const Buffer file = trace.finish();
  CHECK_THAT(run(file, "events --list").err, has("damaged or missing"));
  const Result windowed = run(file, "events --list --from 100 --to 109 --format json");
  CHECK(column(windowed.json(), "count") == "10");
  CHECK(windowed.err.empty());
  CHECK(run(file, "events --limit 2").err.empty());
}

TEST_CASE("a header is read alike on both sides of each length of its numbers", "[nettrace]") {
  TraceBuilder trace({.version = GENERATE(Version::v4, Version::v6)});
  std::vector<TypeId> types;
  for (uint32_t id = 0; id < 130; ++id) types.push_back(trace.define({"App", id, 0, "Event"}));
  const auto around = [](uint32_t turn, uint32_t most_bytes) {
    return (uint64_t{1} << (7 * (1 + turn / 2 % most_bytes))) - turn % 2;
  };

  // The turns have different periods, so the lengths meet in many ways. Stacks are numbered past two bytes.
  std::vector<EventSpec> written;
  Ticks ticks = TraceSpec().start_ticks;
  for (uint32_t i = 0; i < 17'000; ++i) {
    ticks += static_cast<Ticks>(around(i, 4));
    EventSpec& event = written.emplace_back(EventSpec{.type = types[124 + i / 3 % 5],
                                                      .thread = around(i / 7, 5),
                                                      .payload = Payload().u32(i).zeros(122 + i / 11 % 3),
                                                      .stack = {1 + i},
                                                      .capture_thread = 1,
                                                      .ticks = ticks});
    event.activity.bytes[3] = static_cast<uint8_t>(i / 13);
    event.related_activity.bytes[5] = static_cast<uint8_t>(i / 17);
    trace.add(event);
  }

  const ReadBack back = read_back(trace.finish());
  const auto is_same = [&back](const EventSpec& event, const ReadEvent& read) {
    return back.types[read.type].id == 124 + ByteReader(read.payload).u32() / 3 % 5 &&
           read.ticks == event.ticks && static_cast<uint64_t>(read.thread) == event.thread &&
           read.payload.size() == event.payload.size() && read.stack == event.stack &&
           read.context.activity == event.activity && read.context.related_activity == event.related_activity;
  };
  CHECK(std::equal(written.begin(), written.end(), back.events.begin(), back.events.end(), is_same));
  CHECK(back.report.damage.lost_events == 0);
}

TEST_CASE("a timeline ends with the latest event, even if that lies far from the file's end", "[nettrace]") {
  TraceBuilder trace;
  const TypeId type = trace.define({"App", 1, 0, "Event"});
  trace.add({.type = type, .ms = 500, .thread = 2});
  for (int ms = 0; ms < 100; ++ms) {
    trace.end_block();
    trace.add({.type = type, .ms = static_cast<double>(ms), .payload = Payload().zeros(60'000)});
  }
  CHECK(json_of(trace.finish(), "timeline --lanes events").at("to") == 500);
}

}  // namespace pvanalyze::test
