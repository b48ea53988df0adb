#include <set>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/schema/clr/description.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

bool has_distinct_names(const Layout& layout) {
  std::set<std::string> names;
  return std::all_of(layout.begin(), layout.end(), [&names](const Field& field) {
    return field.type == FieldType::padding || names.insert(field.name).second;
  });
}

std::string shown_name(const std::string& name, std::optional<uint8_t> opcode = std::nullopt) {
  return clr::describe({.provider = "App", .id = 5, .name = name, .opcode = opcode}).name;
}

}  // namespace

// The table is parsed only as traces need it, so nothing else would find a slip in a rare entry.
TEST_CASE("every entry of the catalog parses in every version", "[clr]") {
  size_t entries = 0;
  for (size_t provider = 0; provider <= index_of(clr::Provider::universal_events); ++provider) {
    EventType type{.provider = std::string(name_of(static_cast<clr::Provider>(provider)))};
    for (type.id = 0; type.id < 500; ++type.id) {
      type.version.reset();
      if (!clr::find_event(type)) continue;
      ++entries;
      for (type.version = 0; type.version < 6U; ++*type.version) {
        CAPTURE(type.provider, type.id, *type.version);
        CHECK(has_distinct_names(clr::find_event(type).value().layout));
      }
    }
  }
  CHECK(entries > 300);
}

TEST_CASE("a layout follows the event's version and the pointer size", "[clr]") {
  const auto tick = [](uint32_t version, uint8_t pointer_size) {
    return clr::find_event(
               {.provider = runtime_provider, .id = 10, .version = version, .pointer_size = pointer_size})
        .value()
        .layout;
  };
  CHECK(tick(3, 8).back().name == "Address");
  CHECK(tick(4, 8).back().name == "ObjectSize");
  CHECK(tick(3, 8).back().width == 8);
  CHECK(tick(3, 4).back().width == 4);
}

TEST_CASE("names of EventSource events get their opcode", "[clr]") {
  CHECK(shown_name("RequestStart") == "Request/Start");
  CHECK(shown_name("Begin", 1) == "Begin/Start");
  CHECK(shown_name("In", 240) == "In/Receive");
  CHECK(shown_name("Restart") == "Restart");
  CHECK(shown_name("Start") == "Start");
  CHECK(shown_name("") == "EventID(5)");
}

TEST_CASE("flags print by name only if names cover them", "[clr]") {
  const Enumeration flags{true, ~uint64_t{0}, {{1, "A"}, {4, "C"}}};
  CHECK(flags.name_of(5) == "A, C");
  CHECK(flags.name_of(7).empty());
  CHECK(clr::enum_name("GCReason", 4) == "AllocLarge");
  CHECK(clr::enum_name("GCReason", 99) == "99");
}

TEST_CASE("two versions of one EventSource event keep their own fields", "[clr]") {
  RuntimeTrace trace;
  trace.event({"App", 1, 1, "Old", {{Code::i32, "a"}}}, 1, 1, Payload().u32(1));
  trace.event({"App", 1, 2, "New", {{Code::text, "b"}}}, 2, 0x1'8000'0005, Payload().text("two"));
  const Document events = json_of(trace.finish(), "events");
  CHECK(column(events, "message") == "a=1 b=two");
  CHECK(column(events, "threadId") == "1 6442450949");
}

TEST_CASE("DiagnosticSource events without fields get the known ones", "[clr]") {
  RuntimeTrace trace;
  trace.event({"Microsoft-Diagnostics-DiagnosticSource", 2, 0, "Event"}, 1, 1,
              Payload().text("Http").text("Out").u16(1).text("k").text("v"));
  CHECK(json_of(trace.finish(), "events")[0]["payload"].dump() ==
        R"({"SourceName":"Http","EventName":"Out","Arguments":[{"Key":"k","Value":"v"}]})");
}

TEST_CASE("a finalized object gets its type's name from elsewhere in the trace", "[clr]") {
  RuntimeTrace trace;
  const std::string type = "App.File";  // The story's ticks use the length of a name as its type id.
  trace.event({runtime_provider, 29}, 1, 1, Payload().u64(type.size()).u64(77).u16(0));
  trace.tick(2, type, 100, 100);
  CHECK(json_of(trace.finish(), "events --type Finalize")[0]["message"] ==
        "TypeName=App.File, ObjectID=77, TypeID=8");
}

}  // namespace pvanalyze::test
