// Expected values are what the workloads wrote, or the original's output.
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {

TEST_CASE("info describes the process and what can be asked of the trace", "[info]") {
  const Document info = json_of("info cpu-net10");
  CHECK(info["eventCount"] == 14'053);
  CHECK(info["runtimeVersion"] == "10.0.0");
  CHECK(info["processes"][0]["name"] == "dotnet");
  CHECK(row_with(info["analyses"], "command", "cpustacks")["available"] == true);
  CHECK_THAT(text(row_with(info["analyses"], "command", "alloc")["hint"]), has("DotNETRuntime:0x1:5"));
  CHECK(json_of("info gc-net10")["processes"][0]["cpuMs"].is_null());
  CHECK(json_of("info jit-net10")["eventCount"] == 5'351);
}

TEST_CASE("EventSource payloads are whole and typed", "[events]") {
  const auto payload = [](const std::string& type) {
    return json_of("events eventsource-net10 --provider Shop --type " + type).at(0).at("payload").dump();
  };
  CHECK(payload("Scalars") ==
        R"({"flag":true,"u8":200,"i16":-3,"u32":4000000000,"i64":-9000000000,"f32":1.5,"f64":0.1,)"
        R"("guid":"00112233-4455-6677-8899-aabbccddeeff","channel":2,"text":"Größe 注文 😀"})");
  CHECK(payload("Shipped") == R"({"when":"2024-02-29T12:30:45Z"})");
  CHECK(payload("Nested") == R"({"Id":5,"Customer":{"Name":"Zoë","Score":2.5}})");
  CHECK(payload("Flags") == R"({"Paid":true,"Count":9})");
}

TEST_CASE("payloads that readers often get wrong are right", "[events]") {
  const Document events = json_of("events payloads-net10 --provider Corners");
  CHECK(column(events, "eventName") == "Flag Bytes Missing Restart Odd Flag Price Numbers");
  CHECK(events[1]["payloadHex"] == "03000000010203");
  CHECK(events[4]["payload"].dump() ==
        R"({"nan":"NaN","infinity":"Infinity","largest":18446744073709551615})");
  CHECK(events[5]["payload"] == events[0]["payload"]);
  CHECK(events[6]["payload"].dump() == R"({"amount":1.5,"after":42})");
  CHECK(events[7]["payload"].dump() == R"({"values":[1,2,3],"after":42})");
}

TEST_CASE("the runtime's events have enums by name and pointers in hexadecimal", "[events]") {
  const Document sample = json_of("events alloc-sampled-net10 --type AllocationSampled").at(0)["payload"];
  CHECK(sample["TypeName"] == "System.String");
  CHECK(sample["ObjectSize"] == 29'016);
  CHECK(text(sample["Address"]).starts_with("0x"));
  CHECK(json_of("events gc-net10 --type GCStart --limit 0").back()["payload"]["Reason"] == "Induced");
  CHECK(json_of("events stacks-net10 --type SuspendEEStart")[0]["payload"]["Count"] == 4'294'967'295);
}

TEST_CASE("filters apply to the list of names as to the events", "[events]") {
  const Buffer trace = real_trace("eventsource-net10");
  const Document first = json_of(trace, "events --type RequestStart").at(0);
  const std::string thread = first["threadId"].dump();
  for (const auto& [filter, count] : std::vector<std::pair<std::string, size_t>>{
           {"--type request/st", 100},
           {"--provider shop-audit", 3},
           {"--payload connectionreset", 1},
           {"--type RequestStop --payload status=500", 2},
           {"--provider Shop-Orders --tid " + thread + " --pid " + first["processId"].dump(), 103},
           {"--provider Shop --pid 1", 0}}) {
    CAPTURE(filter);
    double listed = 0;
    for (const Document& row : json_of(trace, "events --list " + filter)) listed += real(row["count"]);
    CHECK(listed == static_cast<double>(count));
    CHECK(json_of(trace, "events --limit 0 " + filter).size() == count);
    const std::string lines = run(trace, "events --limit 0 --format jsonl " + filter).out;
    CHECK(static_cast<size_t>(std::count(lines.begin(), lines.end(), '\n')) == count);
  }
  CHECK(json_of(trace, "events").size() == 100);
}

TEST_CASE("a message has the original's three fields even where they are not the first", "[events]") {
  const auto message = [](const std::string& type) {
    return text(json_of("events gc-net10 --type " + type)[0]["message"]);
  };
  CHECK(message("GCStart") == "Count=1, Reason=AllocSmall, Depth=0");
  CHECK(message("HeapStats").starts_with("TotalHeapSize="));
  CHECK_THAT(message("AssemblyDCStop"), has("AssemblyFlags=ReadyToRun") && !has("BindingID"));
}

TEST_CASE("text cuts a message and wide shows every field", "[events]") {
  CHECK_THAT(run("events eventsource-net10 --type Failure").out, has("id=7, host=db.example, port=5432\n"));
  CHECK_THAT(run("events eventsource-net10 --type Failure --wide").out, has("being read: ConnectionReset\n"));
}

TEST_CASE("exceptions are counted as the workload threw them", "[exceptions]") {
  const Document report = json_of("exceptions exceptions-net10 --limit 0");
  CHECK(report["exceptions"].size() == truth_of("exceptions-net10")["exceptionsCaught"]);
  CHECK(report["summary"].dump() ==
        R"({"Shop.Orders.OutOfStockException":120,"System.NullReferenceException":30,)"
        R"("System.FormatException":7,"System.InvalidOperationException":7})");
  CHECK_THAT(column(report["exceptions"], "message"), has("half \uFFFD pair") && has("two\nlines"));
  CHECK_THAT(run("exceptions exceptions-net10 --type InvalidOp").out, has(R"(\u001b[31mred)"));
  CHECK(json_of("exceptions exceptions-net10 --limit 1")["summary"] == report["summary"]);
}

TEST_CASE("jitstats adds up the same in every grouping", "[jitstats]") {
  const std::string grouping = GENERATE("method", "module", "tier");
  const Document jit = json_of("jitstats jit-net10 --top 0 --group-by " + grouping).at(0);
  double count = 0;
  for (const Document& row : jit["top"]) count += real(row["count"]);
  CHECK(count == real(json_of("events jit-net10 --list --type JittingStarted")[0]["count"]));
  CHECK(count == real(jit["totalMethodsJitted"]));
  CHECK(jit["backgroundCount"] == 0);
  CHECK(json_of("jitstats cpu-net10").empty());
}

TEST_CASE("the lanes of a timeline add up to the other commands' totals", "[timeline]") {
  const Buffer trace = real_trace("killed-net10");
  const Document lanes =
      json_of(trace, "timeline --lanes events,jit,alloc,exceptions,cpu,gc --buckets 999")["lanes"];
  const auto sum = [&lanes](const std::string& lane, const std::string& key) {
    double total = 0;
    for (const Document& bucket : lanes.at(lane)) total += real(bucket.at(key));
    return total;
  };
  CHECK(keys_of(lanes) == "gc cpu exceptions alloc jit events");
  CHECK(lanes["gc"].size() == 200);
  CHECK(sum("gc", "gcCount") == real(json_of(trace, "gcstats")[0]["totalGCs"]));
  CHECK(sum("cpu", "sampleCount") == real(json_of(trace, "cpustacks")["totalSamples"]));
  CHECK(sum("exceptions", "count") == real(json_of(trace, "summary")["metrics"]["exceptions.count"]));
  CHECK(sum("jit", "methodCount") == real(json_of(trace, "jitstats")[0]["totalMethodsJitted"]));
  CHECK(sum("events", "count") == real(json_of(trace, "info")["eventCount"]));
  CHECK_THAT(run(trace, "timeline --format text").out, has("██") && has("Top method"));
}

TEST_CASE("a snapshot is the other commands in a small window", "[snapshot]") {
  const Document snapshot = run("snapshot cpu-net10 --at 1s --window 50").json();
  CHECK(snapshot["windowFrom"] == 950);
  CHECK(snapshot["gc"].is_null());
  CHECK(snapshot["cpu"]["sampleCount"] ==
        json_of("cpustacks cpu-net10 --from 950 --to 1050")["totalSamples"]);
  CHECK_THAT(run("snapshot cpu-net10 --at 1s --format text").out, has("% Engine.Spin(int)"));
}

TEST_CASE("clean removes the original's cache files and nothing else", "[clean]") {
  const Scratch folder;
  for (const char* const name : {"a.nettrace", "a.nettrace.pvanalyze.etlx", "a.nettrace.pvanalyze.etlx.lock",
                                 "b.nettrace.pvanalyze.etlx.tmp.12", "perfview.etlx", "x.pvanalyze.etlx.tmpl",
                                 "sub/c.pvanalyze.etlx"}) {
    folder.put(name, Buffer(1'000'000));
  }
  CHECK(run("clean " + folder.quoted("a.nettrace")).out == "Removed 2 .etlx file(s), freed 2.0 MB.\n");
  CHECK(run("clean " + folder.quoted()).out == "Removed 1 .etlx file(s), freed 1.0 MB.\n");
  CHECK(run("clean " + folder.quoted()).out == "No .etlx files to clean.\n");
  CHECK(folder.listing() == "a.nettrace perfview.etlx sub x.pvanalyze.etlx.tmpl");
  CHECK(run("clean " + folder.quoted("missing")).code == 2);
}

}  // namespace pvanalyze::test
