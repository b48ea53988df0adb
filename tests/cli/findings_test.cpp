// Hangs, leaks and limits, each beside the healthy case that looks most like it.
#include <functional>

#include "pvanalyze/schema/collector/usage_events.h"
#include "support/check.h"
#include "support/service_trace.h"
#include "support/stored_events.h"

namespace pvanalyze::test {
namespace {

constexpr std::string_view core_library =
    "/dotnet/shared/Microsoft.NETCore.App/10.0.0/System.Private.CoreLib.dll";

Document findings_of(const RuntimeTrace& trace) {
  return json_of(trace.finish(), "summary")["findings"];
}

std::string codes_of(const RuntimeTrace& trace) {
  return column(findings_of(trace), "code");
}

// Ten seconds of readings, in which the program allocates that much.
RuntimeTrace trace_of_readings(uint64_t allocated,
                               const std::function<collector::ProcessUsage(uint32_t second)>& reading) {
  RuntimeTrace trace;
  trace.tick(1, "System.Byte[]", allocated, 100);
  for (uint32_t second = 0; second <= 10; ++second) store(trace, second * 1000.0, reading(second));
  return trace;
}

collector::ProcessUsage usage_of(uint64_t megabytes, uint32_t threads = 10) {
  return {.resident_bytes = megabytes * 1'000'000, .threads = threads, .cores = 2};
}

void sample_for(RuntimeTrace& trace, int from_ms, int to_ms, uint64_t thread, const Stack& stack) {
  for (int ms = from_ms; ms < to_ms; ms += 10) trace.sample(ms, thread, stack);
}

}  // namespace

TEST_CASE("a deadlock is told as its cycle, without the threads that queue behind it", "[findings]") {
  RuntimeTrace trace;
  trace.begin_wait(10, 4, 0xA, 2, {trace.method("App.Till", "Count")});
  trace.begin_wait(20, 2, 0xB, 3, {trace.method("App.Till", "Sell")});
  trace.begin_wait(30, 3, 0xA, 2, {trace.method("App.Till", "Refund")});
  trace.process_info(5000, "app");
  const Document findings = findings_of(trace);
  CHECK(column(findings, "code") == "deadlock");
  CHECK_THAT(text(findings[0]["evidence"]), has("thread 2 waits in Till.Sell() for thread 3") &&
                                                has("thread 3 waits in Till.Refund() for thread 2") &&
                                                !has("Count") && has("3 threads are stuck"));
  CHECK(findings[0]["displayName"] == "Till.Sell()");
}

TEST_CASE("a wait that the end of the recording cut short is no hang", "[findings]") {
  RuntimeTrace trace;
  trace.begin_wait(4990, 2, 0xB, 3, {trace.method("App.Till", "Sell")});
  trace.process_info(5000, "app");
  trace.load(9000, 0x800000, "DuringTheRundown");
  CHECK_THAT(codes_of(trace), !has("stuckThreads"));
}

TEST_CASE("a stuck thread's finding says where the lock's owner is", "[findings]") {
  RuntimeTrace trace;
  trace.begin_wait(10, 2, 0xB, 3, {trace.method("App.Till", "Sell")});
  sample_for(
      trace, 0, 4000, 3,
      {trace.method("System.Threading.Thread", "Sleep", core_library), trace.method("App.Till", "Print")});
  const Document findings = findings_of(trace);
  CHECK(column(findings, "code") == "stuckThreads");
  CHECK_THAT(text(findings[0]["evidence"]),
             has("Thread 3 holds the lock, and was last seen in Till.Print()"));
}

TEST_CASE("samples show the threads that were stuck before the recording, but not the idle ones",
          "[findings]") {
  RuntimeTrace trace;
  const uint64_t sell = trace.method("App.Till", "Sell");
  sample_for(trace, 0, 1500, 3, {trace.method("System.Threading.Monitor", "Wait", core_library), sell});
  CHECK(codes_of(trace).empty());
  sample_for(trace, 0, 1500, 2,
             {trace.method("System.Threading.Monitor", "Enter_Slowpath", core_library), sell});
  CHECK(codes_of(trace) == "stuckThreads");
  CHECK_THAT(run(trace.finish(), "contention").out, has("Till.Sell"));

  // A thread that gets the lock now and then is not stuck, although no sample sees that.
  trace.begin_wait(700, 2, 0xB, 3, {sell});
  trace.end_wait(701, 2);
  CHECK(codes_of(trace).empty());
}

TEST_CASE("where a lock wait has no frame, only the pool's workers count as stuck", "[findings]") {
  const auto codes = [](std::string_view caller_type, std::string_view caller) {
    RuntimeTrace trace;
    const Stack stack{trace.method("App.Till", "Sell"), trace.method(caller_type, caller, core_library)};
    for (const uint64_t thread : {2U, 3U}) sample_for(trace, 0, 3000, thread, stack);
    return codes_of(trace);
  };
  CHECK_THAT(codes("System.Threading.ThreadPoolWorkQueue", "Dispatch"), has("stuckThreads"));
  CHECK_THAT(codes("System.Threading.Thread", "StartCallback"), !has("stuckThreads"));
}

TEST_CASE("a finalizer that stays in one place is blocked", "[findings]") {
  RuntimeTrace trace;
  sample_for(trace, 0, 3000, 2,
             {trace.method("System.Threading.Thread", "Sleep", core_library),
              trace.method("App.Latch", "Finalize")});
  CHECK(codes_of(trace) == "finalizerBlocked");
}

TEST_CASE("only a service's start-up can be blocked", "[findings]") {
  RuntimeTrace trace;
  trace.event({runtime_provider, 187, 0}, 0, 1,
              Payload().u16(0).u16(2).zeros(21).text("").zeros(16).text(""));
  sample_for(
      trace, 0, 3000, 1,
      {trace.method("System.Threading.Thread", "Sleep", core_library), trace.method("App.Vault", "Fetch")});
  CHECK(codes_of(trace).empty());
  trace.event({"Microsoft.AspNetCore.Hosting", 1, 0, "HostStart"}, 3100, 1, {});
  const Document findings = findings_of(trace);
  CHECK(column(findings, "code") == "blockedStartup");
  CHECK(findings[0]["displayName"] == "Vault.Fetch()");
}

TEST_CASE("what the recording causes is not the program's", "[findings]") {
  RuntimeTrace trace;
  const uint64_t main = trace.method("App.Program", "Main");
  const uint64_t write =
      trace.method("System.Diagnostics.Tracing.EventSource", "WriteEventCore", core_library);
  trace.begin_wait(
      0, 2, 0xB, 3,
      {trace.method("System.Diagnostics.Tracing.EventListener", "AddEventSource", core_library), main});
  trace.end_wait(900, 2);
  trace.samples(0, 1000, 1, {write, main});
  CHECK(codes_of(trace).empty());
  CHECK_THAT(run(trace.finish(), "contention").err, has("left out 1 wait of 900.0 ms"));

  trace.samples(1000, 2000, 1, {trace.method("App.Listener", "OnEventWritten"), write, main});
  CHECK(column(findings_of(trace), "displayName") == "Listener.OnEventWritten()");
}

TEST_CASE("a method is hot if the library's methods beneath it are, taken together", "[findings]") {
  const auto findings_with_callers = [](int callers) {
    RuntimeTrace trace;
    for (int n = 0; n < 10; ++n) {
      trace.samples(300 * n, 300 * n + 300, 1,
                    {trace.method("System.Text.Unicode", fmt::format("Step{}", n), core_library),
                     trace.method("App.Report", fmt::format("Sort{}", n % callers))});
    }
    return findings_of(trace);
  };
  const Document findings = findings_with_callers(1);
  CHECK(column(findings, "code") == "hotMethod");
  CHECK(column(findings, "displayName") == "Report.Sort0()");
  CHECK(findings_with_callers(2).empty());
}

TEST_CASE("a handler that was inlined into a generated method is named by its route", "[findings]") {
  ServiceTrace trace;
  const Stack stack{trace.method("dynamicClass", "lambda_method4"),
                    trace.method("Microsoft.AspNetCore.Routing.EndpointMiddleware", "Invoke",
                                 "/app/Microsoft.AspNetCore.Routing.dll")};
  trace.start_request({1, 1}, 0, "/score", 2);
  trace.samples(1, 400, 2, stack);
  trace.stop_request({1, 1}, 401, 2);
  CHECK_THAT(text(row_with(findings_of(trace), "code", "hotMethod")["evidence"]),
             has("[handler of GET /score] ran for"));
  CHECK(row_with(findings_of(trace), "code", "hotMethod")["method"] == "[handler of GET /score]");
}

TEST_CASE("an inlined handler has its route in the trace of a service that crashed", "[findings]") {
  ServiceTrace trace;
  const Stack stack{trace.loaded_method("dynamicClass", "lambda_method4"),
                    trace.loaded_method("Microsoft.AspNetCore.Routing.EndpointMiddleware", "Invoke",
                                        "/app/Microsoft.AspNetCore.Routing.dll")};
  trace.start_request({1, 1}, 0, "/score", 2);
  trace.samples(1, 400, 2, stack);
  Buffer cut = trace.finish();
  cut.resize(cut.size() - 20);
  CHECK(row_with(json_of(cut, "summary")["findings"], "code", "hotMethod")["method"] ==
        "[handler of GET /score]");
}

TEST_CASE("any finding in an inlined handler has that for its place, and a note says how to get the line",
          "[findings]") {
  ServiceTrace trace;
  const Stack stack{trace.method("System.Threading.WaitHandle", "WaitOne", core_library),
                    trace.method("dynamicClass", "lambda_method4"),
                    trace.method("Microsoft.AspNetCore.Mvc.ActionMethodExecutor", "Execute",
                                 "/app/Microsoft.AspNetCore.Mvc.Core.dll")};
  trace.start_request({1, 1}, 0, "/score", 2);
  trace.begin_wait(10, 2, 0xB, 3, stack);
  trace.samples(11, 4000, 2, stack, false);
  const Result summary = run(trace.finish(), "summary");
  CHECK_THAT(summary.out,
             has("Threads are stuck at a lock") && has("[handler of GET /score]") && !has("lambda_method"));
  CHECK_THAT(summary.err, has("DOTNET_JitNoInline=1"));
}

TEST_CASE("memory that the heap does not explain is native, if it keeps growing", "[findings]") {
  const auto rising = [](uint32_t second) { return usage_of(100 + 20 * second); };
  CHECK(codes_of(trace_of_readings(1'000'000, rising)) == "nativeMemoryGrowth");
  CHECK(codes_of(trace_of_readings(190'000'000, rising)).empty());
  CHECK(codes_of(trace_of_readings(1'000'000, [](uint32_t second) {
          return usage_of(100 + 50 * std::min(second, 4U));
        })).empty());
  CHECK(codes_of(trace_of_readings(1'000'000, [](uint32_t second) {
          return usage_of(100 + 100 * (second % 3));
        })).empty());
}

TEST_CASE("threads that pile up rank above the memory that they take", "[findings]") {
  CHECK(codes_of(trace_of_readings(1'000'000, [](uint32_t second) {
          return usage_of(100 + 20 * second, 10 + 10 * second);
        })) == "threadLeak nativeMemoryGrowth");
}

TEST_CASE("assemblies leak only where the same code keeps loading them and none is unloaded", "[findings]") {
  const auto codes = [](bool from_one_stack, bool unloads) {
    RuntimeTrace trace;
    const uint64_t write = trace.method("App.Bills", "Write");
    for (uint64_t index = 0; index < 100; ++index) {
      const double ms = static_cast<double>(index) * 50;
      trace.event({runtime_provider, 154, 1}, ms, 1, Payload().zeros(32),
                  {write + (from_one_stack ? 0 : index)});
      if (unloads) trace.event({runtime_provider, 155, 1}, ms + 1, 1, Payload().zeros(32));
    }
    return codes_of(trace);
  };
  CHECK(codes(true, false) == "assemblyLeak");
  CHECK(codes(true, true).empty());
  CHECK(codes(false, false).empty());
}

TEST_CASE("a recorded deadlock and a full heap rank above all that they cause", "[findings]") {
  const auto first_of = [](const std::string& name) { return json_of("summary " + name)["findings"].at(0); };
  CHECK(first_of("mill-deadlock")["code"] == "deadlock");
  CHECK(first_of("mill-heap-limit")["code"] == "outOfMemory");
  CHECK_THAT(text(first_of("mill-heap-limit")["evidence"]),
             has("2 OutOfMemoryExceptions") && has("67.11 MB"));
}

}  // namespace pvanalyze::test
