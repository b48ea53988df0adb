// The analyzers that add up single events: allocations, compilations, waits, throws and processes.
#include "pvanalyze/analysis/processes/processes.h"
#include "support/check.h"

namespace pvanalyze::test {

TEST_CASE("a tick stands for as many objects as fit in its amount", "[alloc]") {
  RuntimeTrace trace;
  trace.tick(1, "A.B.Small", 100'000, 40);
  trace.tick(2, "A.B.List`1[X.Y]", 300'000, 100'000, 1);
  trace.tick(3, "A.Pinned[]", 200'000, 20'000, 2);
  const Document rows = json_of(trace.finish(), "alloc")["allocations"];
  CHECK(column(rows, "count") == "3 10 2500");
  CHECK(column(rows, "samples") == "1 1 1");
  CHECK(column(rows, "largeObjectBytes") == "300000 0 0");
  CHECK(column(rows, "pinnedBytes") == "0 200000 0");
  CHECK(column(json_of(trace.finish(), "alloc --group-by namespace")["allocations"], "name") == "A.B A");
}

TEST_CASE("old ticks give no counts and say so", "[alloc]") {
  RuntimeTrace trace;
  trace.tick(1, "Old", 100'000, 0);
  const Result result = run(trace.finish(), "alloc --format json");
  CHECK(result.json()["totalAllocations"].is_null());
  CHECK(result.json()["totalBytes"] == 100'000);
  CHECK_THAT(result.err, has("before .NET 6 their byte totals are not reliable"));
}

TEST_CASE("only the best source of allocations counts", "[alloc]") {
  RuntimeTrace trace;
  trace.event({runtime_provider, 20}, 1, 1, Payload().u64(0).u64(0xAB).u32(5).u64(500).u16(0));
  CHECK(column(json_of(trace.finish(), "alloc")["allocations"], "name") == "Type(0xAB)");
  trace.tick(2, "Ticked", 100'000, 40);
  CHECK(column(json_of(trace.finish(), "alloc")["allocations"], "name") == "Ticked");
  trace.allocation_sample(3, "Sampled", 1);
  const Document rows = json_of(trace.finish(), "alloc")["allocations"];
  CHECK(column(rows, "name") == "Sampled");
  CHECK(column(rows, "totalBytes") == "102400");
}

TEST_CASE("compilations nest on a thread and higher tiers are background", "[jit]") {
  RuntimeTrace trace;
  trace.compile(0, 10, 1, "Outer");
  trace.compile(2, 5, 1, "Inner");
  trace.compile(4, 8, 2, "Inner", 1);
  const Document jit = json_of(trace.finish(), "jitstats --top 0").at(0);
  CHECK(jit["totalJitCpuTimeMSec"] == 17);
  CHECK(jit["foregroundCount"] == 2);
  CHECK(jit["backgroundCount"] == 1);
  CHECK(column(jit["top"], "totalMs") == "10 7");
  CHECK(column(jit["top"], "count") == "1 2");
  const Document lane = json_of(trace.finish(), "timeline --lanes jit --buckets 5")["lanes"]["jit"];
  CHECK(column(lane, "totalMs") == "10 3 4 0 0");
}

TEST_CASE("waits are summed by method and by lock", "[contention]") {
  RuntimeTrace trace;
  const Stack stack{trace.method("System.Threading.Monitor", "Enter"), trace.method("App.Stock", "Take")};
  trace.begin_wait(0, 1, 0x70, 9, stack);
  trace.end_wait(4, 1);
  trace.begin_wait(1, 2, 0x80, 1, stack);
  trace.end_wait(7, 2);
  trace.begin_wait(8, 1, 0x70, 9, stack);
  trace.process_info(20, "app");
  const Result result = run(trace.finish(), "contention --format json");
  const Document report = result.json();
  CHECK(keys_of(report) == "totalWaits totalWaitMs maxWaitMs methods locks warnings");
  CHECK(report["totalWaitMs"] == 4 + 6 + 12);
  CHECK(column(report["methods"], "name") == "App!App.Stock.Take()");
  CHECK(column(report["locks"], "lockId") == "0x70 0x80");
  CHECK(column(report["locks"][0]["owners"], "threadId") == "9");
  CHECK_THAT(result.err, has("no end for 1 wait"));
}

TEST_CASE("an EventSource can report exceptions too", "[exceptions]") {
  RuntimeTrace trace;
  trace.event({"App", 1, 0, "FirstChanceException", {{Code::text, "typeName"}, {Code::text, "message"}}}, 1,
              1, Payload().text("App.Oops").text("why"));
  trace.thrown(2, "", "nameless");
  const Document throws = json_of(trace.finish(), "exceptions")["exceptions"];
  CHECK(column(throws, "type") == "App.Oops Unknown");
  CHECK(column(throws, "message") == "why nameless");
}

TEST_CASE("a process is named after its program", "[info]") {
  CHECK(name_from_command_line("/usr/share/dotnet/dotnet /app/Shop.dll") == "dotnet");
  CHECK(name_from_command_line(R"("C:\Program Files\dotnet\dotnet.exe" a.dll)") == "dotnet");
  CHECK(name_from_command_line(R"("C:\bin\App.EXE")") == "App");
}

TEST_CASE("a pause is spread over the buckets and snapshots that it covers", "[timeline]") {
  RuntimeTrace trace;
  trace.blocking_gc(1, 2, 15, 45);
  trace.process_info(100, "app");
  const Document lane = json_of(trace.finish(), "timeline --buckets 5")["lanes"]["gc"];
  CHECK(column(lane, "totalPauseMs") == "30 0 0 0 0");
  CHECK(column(lane, "pausedMs") == "5 20 5 0 0");
  CHECK(json_of(trace.finish(), "snapshot --at 30 --window 1")["gc"]["count"] == 1);
  CHECK(json_of(trace.finish(), "snapshot --at 60 --window 1")["gc"].is_null());
}

}  // namespace pvanalyze::test
