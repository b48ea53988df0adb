// CPU time from the runtime's sampler, without the kernel's readings.
#include <string>
#include <vector>

#include "pvanalyze/schema/collector/usage_events.h"
#include "support/check.h"
#include "support/stored_events.h"

namespace pvanalyze::test {
namespace {

constexpr bool marked_external = false;

double estimated_ms(const RuntimeTrace& trace, const std::string& options = {}) {
  return real(json_of(trace.finish(), "cpustacks " + options)["totalCpuTimeMs"]);
}

std::string cpu_notes_of(const RuntimeTrace& trace) {
  return run(trace.finish(), "cpustacks").err;
}

void add_cpu_usage(RuntimeTrace& trace, double ms, double percent) {
  const std::vector<FieldSpec> fields{{Code::text, "Name"}, {Code::f64, "Mean"}, {Code::i32, "Count"}};
  trace.event({"System.Runtime",
               9,
               0,
               "EventCounters",
               {{Code::structure, "", {{Code::structure, "Payload", fields}}}}},
              ms, 77, Payload().text("cpu-usage").f64(percent).u32(1));
}

void add_cpu_meter(RuntimeTrace& trace, double ms, std::string_view user, std::string_view system) {
  const TypeSpec type{"System.Diagnostics.Metrics",
                      4,
                      0,
                      "CounterRateValuePublished",
                      {{Code::text, "instrumentName"}, {Code::text, "tags"}, {Code::text, "rate"}}};
  trace.event(type, ms, 77, Payload().text("dotnet.process.cpu.time").text("cpu.mode=user").text(user));
  trace.event(type, ms, 77, Payload().text("dotnet.process.cpu.time").text("cpu.mode=system").text(system));
}

}  // namespace

TEST_CASE("a wait that is marked now managed and now external waits throughout", "[cpu]") {
  RuntimeTrace trace;
  const Stack idle{trace.method("System.Threading.LowLevelSpinWaiter", "Wait")};
  trace.samples(1, 41, 1, idle);
  CHECK(estimated_ms(trace) == 40);
  trace.samples(41, 42, 1, idle, marked_external);
  CHECK(estimated_ms(trace) == 0);
}

TEST_CASE("a public wait method waits under any frames of the runtime", "[cpu]") {
  RuntimeTrace trace;
  const uint64_t next_year = trace.method("System.Threading.NotInventedYet", "Block");
  const uint64_t sleep = trace.method("System.Threading.Thread", "Sleep");
  const uint64_t main = trace.method("App.Program", "Main");
  trace.samples(1, 11, 1, {next_year, next_year, sleep, main});
  CHECK(estimated_ms(trace) == 0);
  trace.samples(11, 14, 1, {next_year, main});
  trace.samples(14, 18, 1, {next_year, trace.method("App.Context", "Pump"), sleep, main});
  CHECK(estimated_ms(trace) == 3 + 4);
}

TEST_CASE("a long stay outside managed code waits on a guess that is named", "[cpu]") {
  RuntimeTrace trace;
  const Stack native{trace.method("App.Native", "Call")};
  trace.samples(1, 201, 1, native, marked_external);
  trace.samples(1, 21, 2, native);  // the same address, on another thread
  trace.samples(21, 51, 2, {trace.method("App.Job", "Work")});
  CHECK(estimated_ms(trace) == 30);
  CHECK(json_of(trace.finish(), "cpustacks")["waitingMs"] == 220);
  CHECK_THAT(cpu_notes_of(trace),
             has("note: counted as waiting on a guess") && has("Native.Call() (220 ms)"));
  CHECK(estimated_ms(trace, "--from 1 --to 10") == 0);
  CHECK_THAT(run(trace.finish(), "cpustacks --focus Job").err, !has("guess"));
}

TEST_CASE("a short stay in code without names waits on a guess too", "[cpu]") {
  RuntimeTrace trace;
  trace.samples(1, 21, 1, {0x7000'0000, 0x7000'1000}, marked_external);
  CHECK(estimated_ms(trace) == 8);
  CHECK_THAT(cpu_notes_of(trace), has("on a guess") && has("(12 ms)"));
}

TEST_CASE("a long stay in managed code or at a GC poll runs", "[cpu]") {
  RuntimeTrace trace;
  const uint64_t work = trace.method("App.Job", "Work");
  trace.samples(1, 201, 1, {work});
  CHECK(cpu_notes_of(trace).empty());
  trace.samples(1, 201, 2, {trace.method("System.Threading.Thread", "PollGC"), work}, marked_external);
  CHECK(estimated_ms(trace) == 400);
  CHECK_THAT(cpu_notes_of(trace), has("note: 50% of the CPU time was sampled at a GC poll"));
}

TEST_CASE("CPU time never exceeds cores times duration", "[cpu]") {
  RuntimeTrace trace({.cpu_count = 2});
  const Stack work{trace.method("App.Job", "Work")};
  for (uint64_t thread = 1; thread <= 8; ++thread) trace.samples(0, 101, thread, work);
  CHECK(estimated_ms(trace) == about(200));
  CHECK(estimated_ms(trace, "--from 10 --to 20") == about(20));
  CHECK(estimated_ms(trace, "--stack-source threadtime") == 808);
  CHECK(json_of(trace.finish(), "cpustacks")["cpuBasis"] == "estimate");
  CHECK_THAT(cpu_notes_of(trace), has("upper estimate") && has("pvanalyze collect"));
}

TEST_CASE("the time that the sampler keeps threads stopped is left out only under overload", "[cpu]") {
  const double stopped_ms = GENERATE(0.2, 1.5);
  RuntimeTrace trace;
  const Stack work{trace.method("App.Job", "Work")};
  for (int round = 1; round <= 100; ++round) {
    trace.suspend(2.0 * round - stopped_ms, 2.0 * round, 9, 0);
    trace.sample(2.0 * round, 1, work, true);
    trace.restart(2.0 * round, 9);
  }
  const bool is_overloaded = stopped_ms > 1;
  CHECK(estimated_ms(trace) == about(is_overloaded ? 2 + 99 * 0.5 : 200));
  CHECK(cpu_notes_of(trace).empty() != is_overloaded);
}

TEST_CASE("CPU time is scaled to the counter and its first value is passed over", "[cpu]") {
  RuntimeTrace trace({.cpu_count = 4});
  trace.samples(1, 2001, 1, {trace.method("App.Job", "First")});
  trace.samples(2001, 3001, 1, {trace.method("App.Job", "Second")});
  SECTION("cpu-usage") {
    add_cpu_usage(trace, 1000.5, 0.01);
    add_cpu_usage(trace, 2000.5, 12.5);
    add_cpu_usage(trace, 3000.5, 2.5);
  }
  SECTION("cpu-usage under a limit of one core") {
    trace.event({"System.Runtime", 2, 0, "ProcessorCount", {{Code::i32, "processorCount"}}}, 0, 1,
                Payload().u32(1));
    add_cpu_usage(trace, 1000.5, 0.01);
    add_cpu_usage(trace, 2000.5, 50);
    add_cpu_usage(trace, 3000.5, 10);
  }
  SECTION("the readings of the operating system") {
    store(trace, 1000.5, collector::ProcessUsage{{}, 7'000'000'000});
    store(trace, 2000.5, collector::ProcessUsage{{}, 7'500'000'000});
    store(trace, 3000.5, collector::ProcessUsage{{}, 7'600'000'000});
  }
  SECTION("the meter") {
    add_cpu_meter(trace, 1000.5, "", "");
    add_cpu_meter(trace, 2000.5, "0.4", "0.1");
    add_cpu_meter(trace, 3000.5, "0.1", "0");
  }
  const Document cpu = json_of(trace.finish(), "cpustacks");
  CHECK(cpu["cpuBasis"] == "counter");
  // The first second gets the mean of the others.
  CHECK(column(cpu["items"], "exclusiveMs") == "800 100");
  CHECK_THAT(run(trace.finish(), "cpustacks").out, has("scaled to the process's CPU counter"));
}

TEST_CASE("the counter gives no sample more than its own time", "[cpu]") {
  RuntimeTrace trace({.cpu_count = 4});
  trace.samples(1, 2001, 1, {trace.method("App.Job", "Work")});
  add_cpu_usage(trace, 1000.5, 0.01);
  add_cpu_usage(trace, 2000.5, 75.1);
  CHECK(estimated_ms(trace) == 2000);
  CHECK_THAT(cpu_notes_of(trace), has("used 2004 ms more"));
}

TEST_CASE("the counter tells a long native computation from a long wait", "[cpu]") {
  const bool computes = GENERATE(false, true);
  RuntimeTrace trace({.cpu_count = 4});
  trace.samples(1, 2001, 1, {trace.method("App.Job", "Work")});
  trace.samples(1, 2001, 2, {trace.method("App.Native", "Call")}, marked_external);
  add_cpu_usage(trace, 1000.5, 0.01);
  add_cpu_usage(trace, 2000.5, computes ? 50.1 : 25.1);
  CHECK(estimated_ms(trace) == (computes ? 4000 : 2000));
}

}  // namespace pvanalyze::test
