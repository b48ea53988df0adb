// CPU time from the kernel's readings that `collect` stores.
#include <map>
#include <string>

#include "support/check.h"

namespace pvanalyze::test {
namespace {

// Polls come every 20 ms, half a millisecond after a round of samples.
class ReadTrace : public RuntimeTrace {
 public:
  enum class State : uint8_t { runnable = 1, futex_sleep, other_sleep };

  ReadTrace() { poll(0); }

  void name(uint32_t thread, std::string_view text) { add(2, 0, Payload().u32(thread).text(text)); }

  // The process has used `cpu_ms` since the poll before.
  void poll(double cpu_ms) {
    now_ms_ = 0.5 + 20.0 * polls_++;
    add(3, now_ms_, Payload().u64(nanoseconds(process_ms_ += cpu_ms)));
  }

  void read(uint32_t thread, double cpu_ms, State state = State::runnable) {
    add(1, now_ms_,
        Payload()
            .u32(thread)
            .u64(nanoseconds(threads_ms_[thread] += cpu_ms))
            .u64(0)
            .u8(static_cast<uint8_t>(state)));
  }

  void poll_one(uint32_t thread, double cpu_ms, State state = State::runnable) {
    poll(cpu_ms);
    if (cpu_ms > 0) read(thread, cpu_ms, state);
  }

  // "Method=ms", the heaviest first.
  std::string rows(const std::string& options = {}) const {
    std::string rows;
    const Document result = json_of(finish(), "cpustacks " + options);
    for (const Document& row : result["items"]) {
      const std::string name = text(row["name"]);
      if (row["exclusiveMs"] == 0) continue;
      rows += (rows.empty() ? "" : " ") + name.substr(name.starts_with('[') ? 0 : name.rfind('.') + 1) + "=" +
              row["exclusiveMs"].dump();
    }
    return rows;
  }

 private:
  static uint64_t nanoseconds(double ms) { return static_cast<uint64_t>(ms * 1e6); }

  void add(uint32_t id, double ms, const Payload& payload) {
    event({"Pvanalyze-ThreadCpu", id, 1}, ms, 0, payload);
  }

  int polls_ = 0;
  double now_ms_ = 0;
  double process_ms_ = 7000;  // It ran before the recording did.
  std::map<uint32_t, double> threads_ms_;
};

}  // namespace

TEST_CASE("a thread's CPU time is shared among its running samples of that interval", "[cpu]") {
  ReadTrace trace;
  trace.read(1, 5000);  // the baseline
  trace.samples(1, 16, 1, {trace.method("App.Job", "Large")});
  trace.samples(16, 31, 1, {trace.method("App.Job", "Small")});
  trace.samples(31, 41, 1, {trace.method("System.Threading.Thread", "Sleep")});
  trace.poll_one(1, 8);
  trace.poll_one(1, 1);
  CHECK(trace.rows() == "Large()=6 Small()=3");
  CHECK(trace.rows("--from 21") == "Small()=1");
  CHECK(trace.rows("--stack-source threadtime") == "Large()=15 Small()=15 Sleep()=10");
  for (const std::string command :
       {"cpustacks", "calltree", "info", "summary", "timeline", "snapshot --at 9"}) {
    CAPTURE(command);
    CHECK(json_of(trace.finish(), command)["cpuBasis"] == "kernel");
  }
  CHECK(json_of(trace.finish(), "info")["processes"][0]["cpuMs"] == 9);
}

TEST_CASE("a burst that the sampler missed is carried to the thread's work", "[cpu]") {
  ReadTrace trace;
  const Stack sleep{trace.method("System.Threading.Thread", "Sleep")};
  trace.samples(1, 30, 1, sleep);
  trace.samples(31, 61, 1, sleep);
  for (const double cpu_ms : {1, 2, 4}) trace.poll_one(1, cpu_ms);
  SECTION("both forwards and back") {
    trace.samples(30, 31, 1, {trace.method("App.Job", "Burst")});
    CHECK(trace.rows() == "Burst()=7");
  }
  SECTION("or stays on the waits if there is none") {
    CHECK(trace.rows() == "Sleep()=7");
  }
}

TEST_CASE("a thread that burns CPU in a wait method is charged there", "[cpu]") {
  ReadTrace trace;
  trace.samples(1, 21, 1, {trace.method("App.Job", "Work")});
  trace.samples(21, 41, 1, {trace.method("System.Threading.SpinWait", "SpinOnceCore")}, false);
  trace.poll_one(1, 19);
  trace.poll_one(1, 18);
  CHECK(trace.rows() == "Work()=19 SpinOnceCore()=18");
}

TEST_CASE("the readings tell a native call that sleeps from one that computes", "[cpu]") {
  ReadTrace trace;
  const Stack work{trace.method("App.Job", "Work")};
  const Stack native{trace.method("App.Native", "Call")};
  for (int from = 1; from < 200; from += 20) {
    trace.samples(from, from + 5, 1, native, false);
    trace.samples(from + 5, from + 10, 1, work);
    trace.samples(from + 10, from + 20, 1, native, false);
  }
  const bool sleeps = GENERATE(true, false);
  for (int poll = 0; poll < 10; ++poll)
    trace.poll_one(1, 4, sleeps ? ReadTrace::State::other_sleep : ReadTrace::State::runnable);
  CHECK(trace.rows() == (sleeps ? "Work()=40" : "Call()=30 Work()=10"));
}

TEST_CASE("a call in which a thread's counters stand still waits", "[cpu]") {
  ReadTrace trace;
  trace.samples(1, 6, 1, {trace.method("App.Job", "Work")});
  trace.samples(6, 101, 1, {trace.method("App.Native", "Call")}, false);
  for (const double cpu_ms : {5, 0, 0, 0, 0}) trace.poll_one(1, cpu_ms, ReadTrace::State::futex_sleep);
  CHECK(trace.rows() == "Work()=5");
  CHECK(json_of(trace.finish(), "cpustacks")["waitingMs"] == 95);
  CHECK(run(trace.finish(), "cpustacks").err.empty());
}

TEST_CASE("threads that are never sampled get rows by their names", "[cpu]") {
  ReadTrace trace;
  constexpr uint32_t sampler = 999'999;
  trace.samples(1, 21, 1, {trace.method("App.Job", "Work")});
  trace.poll(20 + 7 + 6 + 5 + 4 + 3 + 2);
  for (const auto& [thread, cpu_ms] :
       std::map<uint32_t, double>{{1, 20}, {2, 7}, {3, 6}, {4, 5}, {5, 4}, {sampler, 3}})
    trace.read(thread, cpu_ms);
  trace.name(1, "worker");
  trace.name(4, ".NET Tiered Com");
  trace.name(5, ".NET BGC");
  trace.name(sampler, "dotnet");
  trace.blocking_gc(1, 0, 5, 6);
  CHECK(json_of(trace.finish(), "gcstats")[0]["totalGcCpuMSec"].is_null());
  trace.name(2, ".NET Server GC");
  trace.name(3, ".NET Server GC");

  CHECK(trace.rows() ==
        "Work()=20 [.NET Server GC thread]=13 [.NET Tiered Compilation thread]=5 [.NET BGC thread]=4 "
        "[sampler thread]=3 [ended threads]=2");
  CHECK(json_of(trace.finish(), "cpustacks")["totalSamples"] == 20);
  CHECK(json_of(trace.finish(), "calltree --by-thread")["nodes"][0]["name"] == "Thread (1) worker");
  CHECK(json_of(trace.finish(), "gcstats")[0]["totalGcCpuMSec"] == 17);
}

TEST_CASE("what a thread used after its last reading goes to its last samples", "[cpu]") {
  ReadTrace trace;
  trace.samples(1, 41, 1, {trace.method("System.Threading.Thread", "Sleep")});
  trace.samples(5, 15, 2, {trace.method("App.Job", "Brief")});
  trace.poll(9);
  trace.poll(0);
  CHECK(trace.rows() == "Brief()=9");
}

TEST_CASE("readings that end long before the samples do are not used", "[cpu]") {
  ReadTrace trace;
  trace.samples(1, 1001, 1, {trace.method("App.Job", "Work")});
  trace.poll_one(1, 10);
  CHECK(json_of(trace.finish(), "cpustacks")["cpuBasis"] == "estimate");
}

}  // namespace pvanalyze::test
