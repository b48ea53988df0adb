#include "pvanalyze/base/limits.h"
#include "support/check.h"
#include "support/read_back.h"

namespace pvanalyze::test {
namespace {

// Three blocks of one event each, at 1, 2 and 3 ms.
struct ThreeBlocks {
  explicit ThreeBlocks(Version version) {
    TraceBuilder trace({.version = version});
    const TypeId type = trace.define({"App"});
    for (const double ms : {1.0, 2.0, 3.0}) {
      trace.add({.type = type, .ms = ms, .payload = Payload().u64(0)});
      ends.push_back(trace.end_block());
    }
    file = trace.finish();
  }

  Buffer file;
  std::vector<size_t> ends;
};

void check_refused(const Buffer& file, const std::string& reason, std::string_view line = "info") {
  const Result result = run(file, line);
  CHECK(result.code == 2);
  CHECK_THAT(result.err, has(reason));
}

}  // namespace

TEST_CASE("a truncated file gives its whole blocks with a warning", "[damage]") {
  ThreeBlocks trace(GENERATE(Version::netperf, Version::v4, Version::v6));
  trace.file.resize(trace.ends[2] - 3);
  SECTION("when it just stops") {}
  SECTION("when zeros follow its last whole block") {
    trace.file.resize(trace.ends[1]);
    trace.file.resize(trace.ends[1] + 5000);
  }
  CHECK(read_back(trace.file).times_ms() == std::vector<double>{1, 2});
  const Result result = run(trace.file, "info --format json");
  CHECK(result.code == 0);
  CHECK(column(result.json()["warnings"], "code") == "truncated");
  CHECK_THAT(result.err, has("warning: the trace is truncated"));
}

TEST_CASE("a block with bad content is skipped and counted", "[damage]") {
  ThreeBlocks trace(GENERATE(Version::netperf, Version::v4, Version::v6));
  const auto block_end = trace.file.begin() + static_cast<ptrdiff_t>(trace.ends[1]);
  std::fill(block_end - 16, block_end - 1, 0xFF);
  const ReadBack back = read_back(trace.file);
  CHECK(back.times_ms() == std::vector<double>{1, 3});
  CHECK(back.report.damage.damaged_blocks == 1);
  CHECK(back.report.damage.lost_events == 0);
  CHECK_THAT(run(trace.file, "events").err, has("warning: skipped 1 damaged block"));
}

TEST_CASE("the reader finds the next block after broken framing", "[damage]") {
  ThreeBlocks trace(GENERATE(Version::netperf, Version::v4));
  trace.file[trace.ends[0] + GENERATE(0U, 11U, 16U, 29U)] ^=
      0x55;  // the tag, the name's size, the name, the size
  const ReadBack back = read_back(trace.file);
  CHECK(back.times_ms() == std::vector<double>{1, 3});
  CHECK(back.report.damage.damaged_blocks == 1);
  CHECK_FALSE(back.report.damage.truncated);
}

TEST_CASE("a bad date in the header costs only the dates", "[damage]") {
  const Document info = json_of(trace_of_everything({.start = {2024, 13, 45}}), "info");
  CHECK(info["startTime"].is_null());
  CHECK(info["durationMs"] == 30);
}

TEST_CASE("a short payload is a warning and keeps its bytes", "[damage]") {
  RuntimeTrace trace;
  trace.event({runtime_provider, 1, 2}, 1, 1, Payload().u32(7).u8(1));
  const Result events = run(trace.finish(), "events --format json");
  CHECK(events.json()[0]["payload"].dump() == R"({"Count":7})");
  CHECK(events.json()[0]["payloadHex"] == "0700000001");
  CHECK_THAT(events.err, has("warning: the payload was too short"));
  CHECK_THAT(run(trace.finish(), "gcstats").err, has("warning: the payload was too short"));
}

TEST_CASE("counts that the bytes cannot back are damage and not allocations", "[damage]") {
  TraceBuilder trace;
  const TypeId type = trace.define({"App"});
  trace.add_block("SPBlock", 0, Payload().u64(0).u32(0xFFFFFFFF));
  trace.add_block("StackBlock", 0, Payload().u32(1).u32(0xFFFFFFFF));
  trace.add({.type = type, .ms = 1});
  const ReadBack back = read_back(trace.finish());
  CHECK(back.events.size() == 1);
  CHECK(back.report.damage.damaged_blocks == 2);
}

TEST_CASE("versions that cannot be read are refused by number", "[damage]") {
  constexpr size_t netperf_version_at = 27;
  constexpr size_t major_version_at = 12;
  for (const uint8_t version : {uint8_t{1}, uint8_t{2}}) {
    Buffer old = TraceBuilder({.version = Version::netperf}).finish();
    old[netperf_version_at] = version;
    check_refused(old, "netperf version " + std::to_string(version));
  }
  Buffer future = TraceBuilder({.version = Version::v6}).finish();
  future[major_version_at] = 7;
  check_refused(future, "nettrace version 7");
  check_refused(TraceBuilder({.ticks_per_second = 0}).finish(), "header is damaged");
}

TEST_CASE("types may nest up to the limit and no further", "[limits]") {
  const auto nested = [version = GENERATE(Version::v4, Version::v6)](size_t depth) {
    FieldSpec field{Code::i32, "leaf"};
    while (--depth > 0) field = FieldSpec{Code::structure, "s", {field}};
    TraceBuilder trace({.version = version});
    trace.add({.type = trace.define({"App", 1, 0, "Deep", {field}}), .payload = Payload().u32(5)});
    return trace.finish();
  };
  CHECK_THAT(run(nested(limits::type_nesting), "events --format jsonl").out, has(R"({"leaf":5})"));
  check_refused(nested(limits::type_nesting + 1), "nesting of an event's fields exceeds the limit of 32");
}

TEST_CASE("stacks may be as deep as the limit and no deeper", "[limits]") {
  const auto deep = [](size_t depth) {
    RuntimeTrace trace;
    trace.sample(1, 1, Stack(depth, trace.method("App.Tree", "Descend")));
    return trace.finish();
  };
  const Result tree = run(deep(limits::stack_frames), "calltree --depth 0 --format json");
  CHECK(keeps_the_contract("--format json", tree));
  CHECK(static_cast<size_t>(std::count(tree.out.begin(), tree.out.end(), '!')) == limits::stack_frames);
  check_refused(deep(limits::stack_frames + 1), "depth of a stack exceeds the limit of 2048");
}

TEST_CASE("a block above the limit is refused", "[limits]") {
  TraceBuilder trace;
  trace.add_block("EventBlock", 0, Payload().zeros(limits::block_bytes + 1));
  check_refused(trace.finish(), "size of a block in bytes exceeds the limit");
}

TEST_CASE("more event types than the limit are refused", "[limits]") {
  TraceBuilder trace;
  for (uint32_t id = 0; id <= limits::event_types; ++id) trace.define({"A", id});
  check_refused(trace.finish(), "number of event types exceeds the limit", "gcstats");
}

}  // namespace pvanalyze::test
