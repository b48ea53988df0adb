// What a summary must not claim, and small results that would be plausible and wrong.
#include "pvanalyze/schema/collector/ending_events.h"
#include "pvanalyze/symbols/frame_name.h"
#include "support/check.h"
#include "support/files.h"
#include "support/stored_events.h"

namespace pvanalyze::test {

TEST_CASE("the trace of a started program that crashed still names the method, and claims nothing of its end",
          "[summary]") {
  Buffer trace = real_trace("mailer");
  CHECK_THAT(run(trace, "summary").out, has("None Happened:"));
  trace.resize(trace.size() * 7 / 10);
  CHECK_THAT(run(trace, "summary").out, has("None Before the Cut:") && !has("None Happened"));
  const Document findings = json_of("summary killed-net10")["findings"];
  CHECK(row_with(findings, "code", "exceptionStorm")["displayName"] == "Program.Reserve(int)");
}

TEST_CASE("the summary of an idle process says how to see where it waits", "[summary]") {
  const auto hints = [](std::string_view method, bool is_running) {
    RuntimeTrace trace;
    const Stack stack{trace.method("System.Threading.Thread", method), trace.method("App.Job", "Run")};
    trace.samples(0, 150, 1, stack, is_running);
    return run(trace.finish(), "summary").err;
  };
  CHECK_THAT(hints("Sleep", false), has("--stack-source waiting"));
  CHECK_THAT(hints("SpinWait", true), !has("--stack-source waiting"));
}

TEST_CASE("a summary says that the program failed", "[summary]") {
  RuntimeTrace trace;
  store(trace, 5, collector::ProgramEnded{{}, collector::ProgramEnded::Cause::signal, 6});
  CHECK_THAT(run(trace.finish(), "summary").err, has("note: the program was ended by signal 6"));
}

TEST_CASE("the GC of a heap snapshot is not the program's", "[summary]") {
  const Document summary = json_of("summary heap-snapshot");
  CHECK_THAT(column(summary["findings"], "code"), !has("gcInduced"));
  CHECK(summary["metrics"]["gc.induced"] == 0);
  CHECK_THAT(run("summary heap-snapshot").out, has("the heap snapshot asked for 1"));
}

TEST_CASE("only GCs within BenchmarkDotNet's iterations are the program's", "[summary]") {
  const std::string engine = "BenchmarkDotNet.EngineEventSource";
  RuntimeTrace trace;
  trace.blocking_gc(1, 2, 10, 300, clr::GcReason::induced);
  trace.event({engine, 15, 0, "WorkloadActualStart", {}, 1}, 400, 1, {});
  trace.blocking_gc(2, 2, 410, 415, clr::GcReason::induced);
  trace.event({engine, 16, 0, "WorkloadActualStop", {}, 2}, 500, 1, {});
  trace.blocking_gc(3, 2, 510, 800, clr::GcReason::induced);
  const Document findings = json_of(trace.finish(), "summary")["findings"];
  CHECK(column(findings, "code") == "benchmarkRun gcInduced");
  CHECK_THAT(text(findings[1]["evidence"]), has("asked for 1 GC, which paused it for 5.0 ms"));
}

TEST_CASE("a summary's GC figures cover all its processes", "[summary]") {
  RuntimeTrace trace({.version = Version::v6});
  for (const uint32_t process : {1U, 2U, 3U}) {
    trace.switch_to(process);
    trace.blocking_gc(1, 0, 0, process * 100);
  }
  const Result summary = run(trace.finish(), "summary");
  CHECK_THAT(summary.out, has("600.0 ms (3 GCs in 3 processes") && has("1 GC in PID 3 paused it"));
}

TEST_CASE("a window does not change what was recorded", "[summary]") {
  const Document early = json_of("summary datas-net10 --to 50");
  CHECK(early["gcMode"] == "server with DATAS");
  CHECK(early["recorded"] == json_of("summary datas-net10")["recorded"]);
  CHECK(early["metrics"]["gc.count"] == 0);
  CHECK_THAT(run("summary gc-net10").out, has("not recorded, or none happened"));
}

TEST_CASE("a trace of a program's own events alone says what it has", "[summary]") {
  const Result summary = run("summary payloads-net10");
  CHECK_THAT(summary.out, has("Own Events"));
  CHECK_THAT(summary.err, has("pvanalyze events payloads-net10 --list"));
}

TEST_CASE("one long name costs no finding its place", "[summary]") {
  RuntimeTrace trace;
  trace.samples(0, 1000, 1, {trace.method("App.Work", std::string(5000, 'N'))}, true);
  trace.blocking_gc(1, 2, 1000, 1010, clr::GcReason::induced);
  const std::string out = run(trace.finish(), "summary").out;
  CHECK_THAT(out, has("A hot method") && has("The program asked for 1 GC"));
  CHECK(out.size() < 4096);
}

TEST_CASE("a window does not change which allocation events count", "[alloc]") {
  RuntimeTrace trace;
  trace.tick(10, "Ticked", 100'000, 100);
  trace.allocation_sample(500, "Sampled", 100);
  const Buffer file = trace.finish();
  CHECK(column(json_of(file, "alloc")["allocations"], "name") == "Sampled");
  CHECK(json_of(file, "alloc --to 100")["allocations"].empty());
  CHECK_THAT(column(json_of("alloc alloc-net10 --from 60 --to 80")["allocations"], "name"), !has("Type(0x"));
}

TEST_CASE("a generic type keeps its own name when it is shortened", "[alloc]") {
  const std::string list =
      "Microsoft.FSharp.Collections.FSharpList`1[System.Tuple`2[System.Int32,Orders.Pricing+Shape]]";
  CHECK(FrameName::of_type(list).shortened(50) == "FSharpList<Tuple<int, Pricing.Shape>>");
  CHECK(FrameName::of_type(list).shortened(20) == "FSharpList<Tuple<>>");
  CHECK(FrameName::of_type(list).shortened(15) == "FSharpList<>");
  const FrameName box = FrameName::of_type(
      "AsyncStateMachineBox`1[System.Threading.Tasks.VoidTaskResult,Shop.Handlers+<Checkout>d__20]");
  CHECK(box.shortened(60) == "AsyncStateMachineBox<..., Handlers.Checkout (state machine)>");
  CHECK(box.shortened(55) == "AsyncStateMachineBox<..., Checkout (state machine)>");
  CHECK(FrameName::of_type("System.Collections.Specialized.Entry[]").shortened(13) == "Entry[]");
}

TEST_CASE("alloc and summary have the same MB", "[alloc]") {
  REQUIRE(json_of("alloc alloc-tick-net10")["totalBytes"].get<uint64_t>() / 10'000 == 35'116);
  CHECK_THAT(run("alloc alloc-tick-net10").out, has("Total Bytes: 351.17 MB"));
  CHECK_THAT(run("summary alloc-tick-net10").out, has("351.17 MB"));
}

TEST_CASE("an aggressive GC has its name, and counts as induced", "[gc]") {
  CHECK(json_of("gcstats aggressive-gc --timeline")[0]["reason"] == "InducedAggressive");
  CHECK_THAT(column(json_of("summary aggressive-gc")["findings"], "code"), has("gcInduced"));
  CHECK(clr::enum_name("GCReason", 14) == "BgcTuningSOH");
  CHECK(clr::enum_name("ResolutionAttemptedResult", 2) == "IncompatibleVersion");
  CHECK(clr::enum_name("ResolutionAttemptedResult", 3) == "MismatchedAssemblyName");
}

TEST_CASE("no more survives a background GC than was there", "[gc]") {
  const Document background = json_of("gcstats datas-net10 --timeline")[40];
  REQUIRE(background["type"] == "BackgroundGC");  // Its gen2 grew from 6 to 19 MB meanwhile.
  const double start_ms = real(background["startTimeMs"]);
  const Document details = json_of("gcstats datas-net10 --details --from " + std::to_string(start_ms - 0.01) +
                                   " --to " + std::to_string(start_ms + 0.01));
  CHECK(real(row_with(details[0]["generations"], "name", "gen2")["survivalPercent"]) == about(100));
}

TEST_CASE("before its first tuning DATAS has the heap count of its samples", "[gc]") {
  const double first_ms = real(json_of("datas datas-net10")[0]["sampleEvents"][0]["timeMs"]);
  const Document overview =
      json_of("datas datas-net10 --to " + std::to_string(first_ms + 0.1))[0]["overview"];
  CHECK(overview["tuningEventCount"] == 0);
  CHECK(overview["minHeapCount"] == 1);
  CHECK(real(overview["maxThroughputCostPercent"]) > 0);
}

TEST_CASE("stack views heed their options, and say what they did not find", "[stacks]") {
  RuntimeTrace trace;
  trace.samples(0, 100, 1, {trace.method("App.Work", "Leaf"), trace.method("App.Work", "Caller")}, true);
  CHECK_THAT(run(trace.finish(), "cpustacks --inclusive").out, has("Inc %") && !has(" 0.0%"));
  const Document modules = run("cpustacks cpu-net10 --group-by module --format speedscope --output -").json();
  CHECK_THAT(column(modules["shared"]["frames"], "name"), has("Shop") && !has("Shop!"));
  CHECK(json_of("calltree cpu-net10 --caller-callee NoSuchMethod")["found"] == false);
  CHECK(json_of("calltree cpu-net10 --caller-callee Checkout")["found"] == true);
}

TEST_CASE("any number of threads gives the same result", "[contract]") {
  CHECK(json_of("gcstats gc-net10 --threads 4611686018427387904") == json_of("gcstats gc-net10"));
}

TEST_CASE("a result that is an object ends with its warnings", "[contract]") {
  for (const std::string line : {"cpustacks", "calltree", "alloc", "exceptions", "contention", "timeline",
                                 "snapshot --at 5", "diff gc-net10"}) {
    CAPTURE(line);
    const Document result = json_of(line + " killed-net10");
    CHECK_THAT(column(result.back(), "code"), has("truncated"));
  }
}

TEST_CASE("events shows its frame when empty, and a counter's name and value", "[events]") {
  CHECK_THAT(run("events gc-net10 --pid 1234").out, has("Time (ms)") && has("Showing 0 events (limit: 100)"));
  CHECK_THAT(run("events async-throws --type EventCounters --limit 1").out, has("cpu-usage="));
}

}  // namespace pvanalyze::test
