// Machine-wide recordings: the kernel's samples and context switches, of Linux and of Windows.
#include <string>

#include "pvanalyze/analysis/cpu/kernel_samples.h"
#include "pvanalyze/schema/kernel/thread_events.h"
#include "pvanalyze/trace/event_feed.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

// The Windows kernel's events, with only the fields that matter here.
class SwitchingTrace : public RuntimeTrace {
 public:
  static constexpr uint8_t waits = 5;
  static constexpr uint8_t has_ended = 4;

  SwitchingTrace() : RuntimeTrace({.version = Version::v6}) {}

  void kernel_sample(double ms, uint64_t thread, const Stack& stack) {
    event({"Windows Kernel", 15 << 8 | 46, 0, "Sample", {{Code::u16, "Count"}}}, ms, thread, Payload().u16(1),
          stack);
  }

  void interval(double ms, uint32_t units) {
    event({"Windows Kernel",
           15 << 8 | 73,
           0,
           "Start",
           {{Code::u32, "SampleSource"}, {Code::u32, "NewInterval"}}},
          ms, 0, Payload().u32(0).u32(units));
  }

  void change(double ms, uint64_t from, uint8_t state, uint64_t to, const Stack& stack = {}) {
    const std::vector<FieldSpec> fields{
        {Code::u32, "OldThreadID"}, {Code::u16, "OldThreadState"}, {Code::u16, "OldThreadWaitReason"}};
    event({"Windows Kernel", 5 << 8 | 36, 0, "CSwitch", fields}, ms, to,
          Payload().u32(from).u16(state).u16(0), stack);
  }
};

}  // namespace

TEST_CASE("a kernel sample weighs the interval even if that is told later", "[cpu]") {
  SwitchingTrace trace;
  trace.switch_to(100);
  const Stack sleep{trace.method("System.Threading.Thread", "Sleep")};
  for (int ms = 1; ms <= 8; ++ms) trace.kernel_sample(ms, 7, sleep);
  trace.switch_to(4);
  trace.interval(5, 2'500);
  const Document cpu = json_of(trace.finish(), "cpustacks --process 100");
  CHECK(cpu["totalCpuTimeMs"] == 2);
  CHECK(cpu["cpuBasis"] == "kernel");
  CHECK(cpu["waitingMs"].is_null());
  CHECK_THAT(run(trace.finish(), "cpustacks --stack-source waiting").err,
             has("no context switches") && !has("no CPU samples"));
}

TEST_CASE("a thread waits from one context switch to the next at the second one's stack", "[cpu]") {
  SwitchingTrace trace;
  trace.switch_to(200);
  trace.change(10, 7, SwitchingTrace::waits, 8);
  trace.change(50, 7, SwitchingTrace::has_ended, 8);
  trace.switch_to(100);
  const Stack read{trace.method("App.Job", "Read")};
  trace.change(5, 0, SwitchingTrace::waits, 7, read);  // It is not known since when it has waited.
  trace.kernel_sample(6, 7, {trace.method("App.Job", "Work")});
  trace.change(40, 8, SwitchingTrace::waits, 7, read);
  trace.change(90, 0, SwitchingTrace::waits, 7, read);  // a new thread with the same id

  const auto rows = [&trace](const std::string& options) {
    const Document items =
        json_of(trace.finish(), "cpustacks --process 100 --stack-source " + options)["items"];
    return column(items, "name") + " " + column(items, "exclusiveMs");
  };
  CHECK(rows("waiting") == "App!App.Job.Read() 30");
  CHECK(rows("waiting --from 15 --to 20") == "App!App.Job.Read() 5");
  CHECK(rows("threadtime") == "App!App.Job.Read() App!App.Job.Work() 30 1");
  CHECK(json_of(trace.finish(), "cpustacks --process 200")["waitingMs"] == 10);
  CHECK(json_of(trace.finish(), "cpustacks --focus Read")["waitingMs"] == 30);
  CHECK(json_of(trace.finish(), "cpustacks --tid 8")["waitingMs"] == 10);

  const Document file =
      run(trace.finish(), "cpustacks --stack-source threadtime --format speedscope --output -").json();
  CHECK(column(file["profiles"], "name") == "Thread (7) Thread (8) All threads (merged)");
  CHECK(column(file["profiles"], "endValue") == "40 50 41");
}

TEST_CASE("the times of too many kernel samples are dropped and their weights are kept", "[cpu]") {
  const uint32_t count = GENERATE(10U, 500'010U);
  Dispatcher events;
  CallSites sites(events);
  KernelSamples samples(events, sites, {}, {}, SampleDetail::times_if_few);
  const EventType& type = EventFeed(events).define(kernel::type_of(kernel::sample, 2, 8));
  const Buffer payload(16);
  for (uint32_t i = 0; i < count; ++i)
    EventFeed(events).dispatch({&type, i, 1.0 * i, ProcessId{40}, ThreadId{i % 2}, payload});

  std::vector<SampleStretch> stretches;
  samples.replay([&](const SampleStretch& stretch) { stretches.push_back(stretch); });
  REQUIRE(stretches.size() == (count == 10 ? 10 : 1));
  CHECK(stretches.back().samples.cpu_ms == (count == 10 ? 1 : count));
  CHECK(stretches.back().ends_ms.empty() == (count != 10));
}

// The truth is what a separate decoder found in each file.
TEST_CASE("recordings by collect-linux give their samples and switches and duration", "[cpu]") {
  const std::string name = GENERATE("linux-cpu-net10", "linux-mixed-net10", "linux-locks-net10");
  const Document truth = truth_of(name);
  const Document& in_file = truth["inFile"];
  const Document cpu = json_of("cpustacks --process Shop " + name);
  CHECK(cpu["totalCpuTimeMs"] == in_file["cpuSamples"]);
  CHECK(cpu["cpuBasis"] == "kernel");
  if (in_file["cswitches"] == 0) {
    CHECK(cpu["waitingMs"].is_null());
  } else {
    CHECK(real(cpu["waitingMs"]) == about(real(in_file["switchedOutMs"]), 0.1));
  }

  const Document info = json_of("info " + name);
  CHECK(real(info["durationMs"]) == about(real(in_file["endMs"]), 0.1));
  CHECK(real(json_of("timeline " + name)["to"]) == about(real(in_file["endMs"]), 0.1));
  CHECK_THAT(column(info["processes"], "name"), has("kworker/"));
  const Document chosen = json_of("info --process Shop " + name)["processes"];
  CHECK(column(chosen, "processId") == truth["pid"].dump());
  CHECK(column(chosen, "name") == "dotnet");
}

TEST_CASE("gaps in the GCs' numbers show that collect-linux lost events", "[cpu]") {
  const Result lossy = run("cpustacks linux-mixed-net10 --strict");
  CHECK(lossy.code == 3);
  // The workload counted 43 GCs, and the file has the starts of 23.
  CHECK_THAT(lossy.err, has("warning: events were lost") && has("20 of 43 GCs"));
  CHECK(run("cpustacks linux-cpu-net10 --strict").code == 0);
}

}  // namespace pvanalyze::test
