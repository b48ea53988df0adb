// How an ETL file describes the events of other providers.
#include "support/check.h"
#include "support/windows_trace.h"

namespace pvanalyze::test {
namespace {

constexpr Guid event_source_guid = Guid::of("11111111-2222-5333-8444-555555555555");
constexpr Guid windows_provider_guid = Guid::of("aaaaaaaa-bbbb-4ccc-8ddd-eeeeeeeeeeee");

constexpr std::string_view shop_manifest = R"(<instrumentationManifest><instrumentation><events>
<provider name="Tea &amp; Co" guid="{11111111-2222-5333-8444-555555555555}">
 <events>
  <event value="1" version="0" symbol="OrderStart" task="Order" opcode="win:Start" template="order"/>
  <event value="2" version="0" symbol="Restart"/>
  <event value="3" version="1" task="Order" opcode="Ship"/>
 </events>
 <templates><template tid="order">
  <data name="item" inType="win:UnicodeString"/><data name="paid" inType="win:Boolean"/>
  <data name="tagSize" inType="win:UInt32"/><data name="tag" inType="win:Binary" length="tagSize"/>
 </template></templates>
</provider></events></instrumentation></instrumentationManifest>)";

ModernEvent trace_logging_event(const Payload& fields, uint8_t opcode = 0) {
  const Payload schema = Payload().u8(0x81).u8(0).raw("Pour").u8(0).raw(fields);
  return {.provider = windows_provider_guid,
          .opcode = opcode,
          .extended = {{12, Payload().u16(8).raw("Café").u8(0)},
                       {11, Payload().u16(schema.size() + 2).raw(schema)}}};
}

struct InfoProperty {
  std::string name;
  uint32_t flags;
  uint16_t type;
  uint16_t members = 0;
  uint16_t count = 1;
  uint16_t length = 0;
};

Payload event_info_of(const std::vector<InfoProperty>& properties, size_t top_level) {
  Payload texts;
  const auto offset_of = [&](std::string_view text) {
    const size_t offset = 112 + 24 * properties.size() + texts.size();
    texts.text(text);
    return offset;
  };
  Payload info = Payload().raw(windows_provider_guid.bytes).zeros(16).u16(5).u8(0).u16(0).u8(2).zeros(14);
  info.u32(offset_of("Microsoft-Windows-Tea")).zeros(12).u32(offset_of("Brew ")).u32(offset_of("win:Stop"));
  info.zeros(24).u32(properties.size()).u32(top_level).u32(0);
  for (const InfoProperty& property : properties) {
    info.u32(property.flags).u32(offset_of(property.name)).u16(property.type).u16(property.members).u32(0);
    info.u16(property.count).u16(property.length).u32(0);
  }
  return info.raw(texts);
}

Document event_described_by(const Payload& info, const Payload& payload) {
  WindowsTrace trace;
  trace.classic(trace.at(1, 40, 44, 1), Guid::of("bbccf6c1-6cd1-48c4-80ff-839482e37671"), 32, info);
  trace.modern(trace.at(2, 40, 44), {.provider = windows_provider_guid, .id = 5, .pointer_size = 4}, payload);
  return json_of(trace.finish(), "events --from 2").at(0);
}

}  // namespace

TEST_CASE("TraceLogging events are typed by their own schemas", "[etl]") {
  Payload fields;
  const auto field = [&fields](std::string_view name) -> Payload& { return fields.raw(name).u8(0); };
  field("hot").u8(0x84).u8(3);
  field("letter").u8(0x86).u8(0x82).u8(0x80).u8(0);  // with tags
  field("cups").u8(0x40 | 7);
  field("pair").u8(0x20 | 4).u16(2);
  field("pots").u8(0x80 | 0x40 | 24).u8(2);
  field("name").u8(22);
  field("made").u8(17);
  field("own").u8(0x60 | 14).u16(1).u8(0);
  WindowsTrace trace;
  trace.modern(trace.at(1), trace_logging_event(fields, 1),
               Payload()
                   .u8(1)
                   .u16('x')
                   .u16(2)
                   .u32(5)
                   .u32(6)
                   .u8(7)
                   .u8(8)
                   .u16(1)
                   .u16(2)
                   .u16('a')
                   .u64(133'485'408'000'000'000)
                   .u16(1)
                   .u8(9));
  trace.modern(trace.at(2), trace_logging_event(Payload().raw("other").u8(0).u8(2)),
               Payload().raw("b").u8(0));
  const Document events = json_of(trace.finish(), "events --from 1");
  CHECK(column(events, "eventName") == "Pour/Start Pour");
  CHECK(events.at(0)["payload"].dump() ==
        R"({"hot":true,"letter":"x","cups":[5,6],"pair":[7,8],)"
        R"("pots":[{"name":"a","made":"2024-01-01T00:00:00Z"}],"own":[9]})");
  CHECK(events.at(1)["payload"].dump() == R"({"other":"b"})");
  CHECK(events.at(1)["provider"] == "Café");
}

TEST_CASE("a manifest names the events of an EventSource even if it comes after them", "[etl]") {
  const double manifest_ms = GENERATE(0.5, 9.0);
  WindowsTrace trace;
  trace.manifest(trace.at(manifest_ms, 40, 44, 1), event_source_guid, shop_manifest, 3);
  trace.modern(trace.at(1), {event_source_guid, 1}, Payload().text("tea").u32(1).u32(2).u8(7).u8(8));
  trace.modern(trace.at(2), {event_source_guid, 2}, {});
  trace.modern(trace.at(3), {event_source_guid, 3, 1}, {});
  trace.modern(trace.at(4), {event_source_guid, 4}, {});
  const Buffer file = trace.finish();
  const Document events = json_of(file, "events --provider Tea --from 1 --to 4");
  CHECK(column(events, "eventName") == "Order/Start Restart Order/Ship EventID(4)");
  CHECK(events.at(0)["provider"] == "Tea & Co");
  CHECK(events.at(0)["payload"].dump() == R"({"item":"tea","paid":true,"tagSize":2,"tag":[7,8]})");
  CHECK(json_of(file, "events --provider Tea --type ManifestData").size() == 3);
}

TEST_CASE("a manifest under the runtime's GUID does not replace the catalog", "[etl]") {
  WindowsTrace trace;
  trace.manifest(trace.at(1), runtime_guid, shop_manifest);
  trace.blocking_gc(trace.at(2, 40, 44), 1, 1);
  CHECK(json_of(trace.finish(), "gcstats").at(0)["totalGCs"] == 1);
}

TEST_CASE("the descriptions that merging adds name events and their fields", "[etl]") {
  const Payload info = event_info_of({{"Size", 0, 6},
                                      {"Data", 2, 14, 0, 1, 0},
                                      {"Items", 5, 4, 2, 0},
                                      {"Code", 0, 2, 0, 1, 2},
                                      {"Handle", 0, 16},
                                      {"User", 0, 19}},
                                     4);
  const Document event = event_described_by(
      info, Payload().u16(1).u8(7).u32(0xAB).u8(1).u8(1).u32(0).u8(0).u8(5).u32(18).raw("ok"));
  CHECK(event["provider"] == "Microsoft-Windows-Tea");
  CHECK(event["eventName"] == "Brew/Stop");
  CHECK(event["payload"].dump() ==
        R"({"Size":1,"Data":[7],"Items":[{"Handle":"0xab","User":"S-1-5-18"}],"Code":"ok"})");
}

TEST_CASE("a description whose structure holds itself leaves the payload as bytes", "[etl]") {
  CHECK(event_described_by(event_info_of({{"Loop", 1, 0, 2}, {"Loop", 1, 0, 2}}, 2),
                           Payload().u8(0xAB))["payloadHex"] == "ab");
}

TEST_CASE("an event that nothing describes shows its GUID and id and bytes", "[etl]") {
  const Document event = event_described_by({}, Payload().u16(0xBEEF));
  CHECK(event["provider"] == "aaaaaaaa-bbbb-4ccc-8ddd-eeeeeeeeeeee");
  CHECK(event["eventName"] == "EventID(5)");
  CHECK(event["payloadHex"] == "efbe");
}

TEST_CASE("in an ETL file the GC's dynamic events keep the manifest's name", "[etl]") {
  WindowsTrace trace;
  trace.runtime(trace.at(1, 40, 44), 39, 0, Payload().text("CommittedUsage").u32(42).zeros(42).u16(0));
  const Buffer file = trace.finish();
  const Document event = json_of(file, "events --provider DotNETRuntime").at(0);
  CHECK(event["eventName"] == "GC/DynamicTraceEvent");
  CHECK(event["payload"]["Name"] == "CommittedUsage");
  CHECK_THAT(run(file, "info").out, has("datas       no events"));
}

TEST_CASE("hints on an ETL file say what to switch on in PerfView", "[etl]") {
  const Buffer file = WindowsTrace().finish();
  const std::string command = GENERATE("gcstats", "datas", "jitstats", "cpustacks", "alloc", "exceptions",
                                       "contention", "threadpool", "requests", "counters", "io");
  CAPTURE(command);
  CHECK_THAT(run(file, command).err,
             has("PerfView collect /") && !has("pvanalyze collect") && !has("dotnet-trace"));
}

TEST_CASE("info on an ETL file names PerfView for all but heap snapshots", "[etl]") {
  const Document info = json_of(WindowsTrace().finish(), "info");
  for (const Document& row : info["analyses"]) {
    CAPTURE(row.dump());
    if (row["available"] == false) CHECK(row["hint"].get<std::string>().starts_with("PerfView"));
  }
}

}  // namespace pvanalyze::test
