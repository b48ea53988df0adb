// The waits that `collect` stores beside the kernel's samples.
#include "pvanalyze/schema/collector/sampler_events.h"
#include "pvanalyze/schema/collector/wait_events.h"
#include "support/check.h"
#include "support/stored_events.h"

namespace pvanalyze::test {
namespace {

class WaitsTrace : public RuntimeTrace {
 public:
  static constexpr uint64_t native_code = 0x7F00'0000'1000;

  WaitsTrace() : RuntimeTrace({.cpu_count = 2}) {}

  // The thread was seen there as the wait began.
  void wait(double from_ms, double to_ms, uint64_t thread, Stack stack) {
    const auto ns = static_cast<uint64_t>((to_ms - from_ms) * 1e6);
    stack.insert(stack.begin(), native_code);
    store(*this, to_ms, collector::ThreadWaited{.duration_ns = ns, .seen_ago_ns = ns}, thread, stack);
  }

  void run(double ms, uint64_t thread, const Stack& stack) {
    collector::KernelSample sample;
    sample.interval_us = 1000;
    sample.covers_system_time = 1;
    store(*this, ms, sample, thread, stack);
  }

  const uint64_t worker = method("System.Threading.PortableThreadPool+WorkerThread", "WorkerThreadStart",
                                 "/rt/System.Private.CoreLib.dll");
  const uint64_t dispatch =
      method("System.Threading.ThreadPoolWorkQueue", "Dispatch", "/rt/System.Private.CoreLib.dll");
  const uint64_t job = method("App.Job", "Run");
};

}  // namespace

TEST_CASE("a stored wait is its method's, and threads without managed code have none", "[cpu]") {
  WaitsTrace trace;
  trace.run(1, 1, {trace.job});
  trace.wait(10, 310, 1, {trace.job});
  trace.wait(10, 900, 2, {});
  const Document waits = json_of(trace.finish(), "cpustacks --stack-source waiting");
  CHECK(waits["total"] == 300);
  CHECK_THAT(text(waits["items"].at(0)["name"]), has("App.Job.Run"));
  CHECK(json_of(trace.finish(), "cpustacks")["waitingMs"] == 300);
  CHECK(json_of(trace.finish(), "cpustacks --from 210")["waitingMs"] == 100);
}

TEST_CASE("a thread that the GC has stopped does not wait, but one that outlasts the pause does", "[cpu]") {
  WaitsTrace trace;
  trace.run(1, 1, {trace.job});
  trace.blocking_gc(1, 2, 100, 400);
  trace.wait(110, 410, 2, {trace.job});
  trace.wait(110, 810, 3, {trace.job});
  trace.wait(50, 400, 4, {trace.job});
  CHECK(json_of(trace.finish(), "cpustacks --stack-source waiting")["total"] == 700 + 350);
}

TEST_CASE("stored waits tell a starved pool from one with brief work", "[cpu][threadpool]") {
  const bool is_blocked = GENERATE(false, true);
  WaitsTrace trace;
  const Stack in_job{trace.job, trace.dispatch, trace.worker};
  for (const uint64_t thread : {1U, 2U}) {
    for (int ms = 0; ms < 2000; ms += 20) {
      trace.run(ms + 9, thread, in_job);
      trace.run(ms + 18, thread, in_job);
      trace.wait(ms + 2, ms + 20, thread, is_blocked ? in_job : Stack{trace.worker});
    }
  }
  const Document pool = json_of(trace.finish(), "threadpool");
  CHECK(pool["starved"] == is_blocked);
  CHECK(pool["saturated"] == false);
  CHECK(real(pool["heldPercent"]) == about(is_blocked ? 90 : 0, 1));
}

}  // namespace pvanalyze::test
