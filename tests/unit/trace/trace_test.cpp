#include "pvanalyze/sources/nettrace/reader.h"
#include "pvanalyze/trace/dispatcher.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

Document event_with(const std::vector<FieldSpec>& fields, const Payload& payload,
                    Version version = Version::v4) {
  TraceBuilder trace({.version = version});
  trace.add({.type = trace.define({"App", 1, 0, "Event", fields}), .payload = payload});
  return json_of(trace.finish(), "events").at(0);
}

std::string payload_with(const std::vector<FieldSpec>& fields, const Payload& payload,
                         Version version = Version::v4) {
  return event_with(fields, payload, version).at("payload").dump();
}

}  // namespace

TEST_CASE("subscribers are asked once a type and share one pass", "[dispatcher]") {
  RuntimeTrace trace;
  for (uint32_t number = 1; number <= 3; ++number)
    trace.blocking_gc(number, 0, 10.0 * number, 10.0 * number + 1);
  Dispatcher events({15, 100});
  std::vector<uint32_t> in_window;
  std::vector<uint32_t> all;
  int questions = 0;
  events.on<clr::GcStart>(
      [&](const Event& /*event*/, const clr::GcStart& gc) { in_window.push_back(gc.number); });
  events.on<clr::GcEnd>([&](const Event& /*event*/, const clr::GcEnd& gc) { all.push_back(gc.number); },
                        {Delivery::each, Scope::whole_trace});
  events.subscribe([&](const EventType& /*type*/) {
    ++questions;
    return std::nullopt;
  });
  nettrace::open(std::make_unique<MemoryStorage>(trace.finish()))->read(events, {});
  CHECK(in_window == std::vector<uint32_t>{2, 3});
  CHECK(all == std::vector<uint32_t>{1, 2, 3});
  CHECK(questions == 6);
}

TEST_CASE("the width of a bool or a byte is told from the payload's size", "[payload]") {
  const std::vector<FieldSpec> flag{{Code::boolean, "on"}, {Code::i32, "after"}};
  CHECK(payload_with(flag, Payload().u32(1).u32(42)) == R"({"on":true,"after":42})");
  CHECK(payload_with(flag, Payload().u8(1).u32(42)) == R"({"on":true,"after":42})");
  const std::vector<FieldSpec> small_enum{{Code::u8, "kind"}, {Code::i32, "after"}};
  CHECK(payload_with(small_enum, Payload().u8(3).u32(42)) == R"({"kind":3,"after":42})");
  CHECK(payload_with(small_enum, Payload().u32(3).u32(42)) == R"({"kind":3,"after":42})");
}

TEST_CASE("arrays of structures come from the second field list", "[payload]") {
  const FieldSpec pair{Code::structure, "", {{Code::text, "Key"}, {Code::i16, "Value"}}};
  CHECK(payload_with({{Code::array, "pairs", {pair}}},
                     Payload().u16(2).text("a").u16(1).text("b").u16(0xFFFF)) ==
        R"({"pairs":[{"Key":"a","Value":1},{"Key":"b","Value":-1}]})");
}

TEST_CASE("the type codes of version 6 are decoded", "[payload][v6]") {
  const std::vector<FieldSpec> fields{{Code::varint, "signed"},
                                      {Code::varuint, "unsigned"},
                                      {Code::boolean8, "on"},
                                      {Code::fixed_array, "letters", {{Code::utf8_unit}}, 3},
                                      {Code::relative_array, "near", {{Code::u16}}},
                                      {Code::absolute_array, "far", {{Code::utf8_unit}}}};
  Payload payload = Payload().varuint(5).varuint(300).u8(1).raw("é!");
  payload.u16(4).u16(4).u16(19).u16(2).u16(7).u16(8).raw("hi");
  CHECK(payload_with(fields, payload, Version::v6) ==
        R"({"signed":-3,"unsigned":300,"on":true,"letters":"é!","near":[7,8],"far":"hi"})");
}

TEST_CASE("an unknown type code costs an event its fields and nothing more", "[payload]") {
  const Document event =
      event_with({{Code{99}, "odd"}}, Payload().u16(0xBEEF), GENERATE(Version::v4, Version::v6));
  CHECK(event["eventName"] == "Event");
  CHECK(event["payloadHex"] == "efbe");
}

TEST_CASE("a payload of over 64 KB keeps its fields", "[payload]") {
  const Payload payload = Payload().text(std::string(40'000, 'x')).u32(9);
  CHECK(event_with({{Code::text, "long"}, {Code::i32, "after"}}, payload)["message"] == "after=9");
}

TEST_CASE("messages print real numbers as .NET does", "[payload]") {
  const auto printed = [](double value) {
    return text(event_with({{Code::f64, "x"}}, Payload().f64(value))["message"]);
  };
  CHECK(printed(0.0001) == "x=0.0001");
  CHECK(printed(1.5e-5) == "x=1.5E-05");
  CHECK(printed(1e6) == "x=1000000");
  CHECK(printed(1e21) == "x=1E+21");
  CHECK(printed(-0.0) == "x=-0");
}

TEST_CASE("kept bytes outlive their payload, and are copied only if they have to be", "[dispatcher]") {
  KeptBytes kept;
  auto storage = std::make_shared<MemoryStorage>(Buffer{1, 2, 3, 4});
  const Bytes stored = storage->bytes().last(2);
  kept.hold(std::move(storage));
  CHECK(kept.keep(stored).data() == stored.data());

  Buffer passing{5, 6};
  const Bytes copy = kept.keep(passing);
  CHECK(kept.keep(passing).data() == copy.data());
  passing = {0, 0};
  CHECK(Buffer(copy.begin(), copy.end()) == Buffer{5, 6});
  CHECK(Buffer(stored.begin(), stored.end()) == Buffer{3, 4});
}

}  // namespace pvanalyze::test
