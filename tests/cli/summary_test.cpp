#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

// All ten findings at once, with long names.
Buffer trace_with_every_trouble() {
  RuntimeTrace trace;
  const std::string long_name(300, 'N');
  const Stack stack{trace.method("App." + long_name, "Run")};
  trace.samples(0, 1000, 1, stack, true);
  trace.blocking_gc(1, 2, 100, 400, clr::GcReason::induced);
  trace.tick(500, long_name, 200'000'000, 1'000'000, 1, stack);
  for (int i = 0; i < 200; ++i) trace.thrown(i, long_name, "", stack);
  trace.begin_wait(0, 2, 1, 1, stack);
  trace.end_wait(600, 2);
  trace.compile(0, 500, 3, "Slow");
  trace.process_info(1000, long_name + " " + long_name);
  Buffer file = trace.finish();
  file.pop_back();
  return file;
}

Buffer trace_with_pauses(double pause_ms, double duration_ms = 1000) {
  RuntimeTrace trace;
  trace.blocking_gc(1, 0, 0, pause_ms);
  trace.process_info(duration_ms, "app");
  return trace.finish();
}

int gate(const Buffer& base, const Buffer& now, const std::string& options) {
  const Scratch folder;
  folder.put("base", base);
  folder.put("new", now);
  return run("diff " + folder.quoted("base") + " " + folder.quoted("new") + " " + options).code;
}

}  // namespace

TEST_CASE("each workload gets the finding that it was written for", "[summary]") {
  const auto codes = [](const std::string& name) {
    return column(json_of("summary " + name)["findings"], "code");
  };
  CHECK(codes("cpu-net10") == "hotMethod");
  CHECK(codes("gc-net10") == "gcPausedShare gcInduced");
  CHECK(codes("exceptions-net10") == "exceptionStorm");
  CHECK(codes("locks-net10") == "contention");
  CHECK(codes("jit-net10") == "jitHeavy");
  CHECK(codes("datas-net10") == "largeObjectChurn gcPausedShare");
  CHECK(codes("killed-net10").starts_with("untrustedTrace"));
  CHECK_THAT(run("summary alloc-tick-net10").out, has("Churn(Order[], Random, int) allocated"));
}

TEST_CASE("a healthy trace gets no findings", "[summary]") {
  CHECK(json_of("summary eventsource-net10")["findings"].empty());
  CHECK_THAT(run(trace_with_pauses(20), "summary").out,
             has("None: nothing that was recorded passes a threshold"));
}

TEST_CASE("a summary tells the GC mode and what was recorded", "[summary]") {
  CHECK(json_of("summary gc-net10")["gcMode"] == "workstation");
  CHECK(json_of("summary gc-server-net8")["gcMode"] == "server");
  CHECK(json_of("summary datas-net10")["gcMode"] == "server with DATAS");
  CHECK(json_of("summary gc-net10")["recorded"].dump() == R"(["GC"])");
  CHECK(json_of("summary gc-net10")["metrics"]["cpu.time"].is_null());
}

TEST_CASE("all findings fit in 4 KB and come by weight, after their causes", "[summary]") {
  const Buffer trace = trace_with_every_trouble();
  CHECK(column(json_of(trace, "summary")["findings"], "code") ==
        "untrustedTrace hotMethod contention jitHeavy gcInduced allocationSite gcPausedShare gcLongPauses "
        "exceptionStorm largeObjectChurn");
  const std::string summary = run(trace, "summary").out;
  CHECK_THAT(summary, has("10. Large-object churn"));
  CHECK(summary.size() < 4000);
}

TEST_CASE("each finding's next command gives an answer", "[summary]") {
  for (const std::string name :
       {"killed-net10", "jit-net10", "datas-net10", "cpu-net10", "alloc-tick-net10"}) {
    const Document summary = json_of("summary --from 1 " + name);
    REQUIRE_FALSE(summary["findings"].empty());
    for (const Document& finding : summary["findings"]) {
      const std::string line = text(finding["nextCommand"]);
      CAPTURE(line);
      if (line.starts_with("pvanalyze collect")) continue;  // Its PID is now someone else's.
      const Result result = run(line.substr(line.find(' ')));
      CHECK(result.code == 0);
      CHECK_FALSE(result.out.empty());
    }
  }
}

TEST_CASE("two ways of sampling one workload pass a tight gate", "[diff]") {
  const Result result = run("diff alloc-tick-net10 alloc-sampled-net10 --fail-if alloc.bytes>+2%");
  CHECK(result.code == 0);
  CHECK_THAT(result.out, has("pass  alloc.bytes>+2%") && has("System.Byte[]"));
}

TEST_CASE("a gate fails on a change or on a level", "[diff]") {
  const Buffer base = trace_with_pauses(50);
  const Buffer now = trace_with_pauses(60);
  for (const auto& [condition, code] : std::vector<std::pair<std::string, int>>{{"gc.pause>+10%", 3},
                                                                                {"gc.pause>+25%", 0},
                                                                                {"gc.pause>+5ms", 3},
                                                                                {"gc.pause>+10", 0},
                                                                                {"gc.pause>=+10", 3},
                                                                                {"gc.pause<-1%", 0},
                                                                                {"gc.pause.p99>50ms", 3},
                                                                                {"gc.pause.p99>0.1s", 0},
                                                                                {"gc.count<2", 3},
                                                                                {"gc.paus>1", 1},
                                                                                {"gc.pause>10%", 1},
                                                                                {"gc.pause>1MB", 1},
                                                                                {"gc.pause", 1}}) {
    CAPTURE(condition);
    CHECK(gate(base, now, "--fail-if gc.gen2>0 --fail-if " + condition) == code);
  }
}

TEST_CASE("a metric that either trace lacks fails its gate", "[diff]") {
  const Buffer with = trace_with_pauses(50);
  const Buffer without = real_trace("payloads-net10");
  CHECK(gate(with, without, "--fail-if gc.pause>+1000%") == 3);
  CHECK(gate(without, with, "--fail-if gc.pause>+1000s") == 3);
  CHECK(gate(with, without, "") == 0);
}

TEST_CASE("rates make traces of different lengths comparable", "[diff]") {
  const Buffer short_run = trace_with_pauses(50, 1000);
  const Buffer long_run = trace_with_pauses(100, 2000);
  CHECK(gate(short_run, long_run, "--fail-if gc.pause>+1%") == 3);
  CHECK(gate(short_run, long_run, "--fail-if gc.pause>+1% --per-second") == 0);
  CHECK(gate(short_run, long_run, "--fail-if gc.pause.max>+1% --per-second") == 3);
}

TEST_CASE("a diff names the methods that changed most", "[diff]") {
  const Document diff = json_of("diff cpu-net10 stacks-net10");
  CHECK(diff["methods"][0]["name"] == "Shop!Shop.Pricing.Engine.Spin(int32)");
  CHECK(real(diff["methods"][0]["change"]) < -500);
  CHECK(row_with(diff["metrics"], "name", "contention.time")["base"].is_null());
}

}  // namespace pvanalyze::test
