#include "pvanalyze/schema/collector/sampler_events.h"
#include "support/check.h"
#include "support/stored_events.h"

namespace pvanalyze::test {
namespace {

using collector::SamplePlace;

struct KernelStory : RuntimeTrace {
  static constexpr uint64_t in_runtime = 0x7000'1000;
  static constexpr uint64_t in_jit = 0x7100'1000;

  KernelStory() {
    store(*this, 0, collector::NativeModule{{}, 0x7000'0000, 0x7001'0000, 0, "", "/dotnet/libcoreclr.so"});
    store(*this, 0, collector::NativeModule{{}, 0x7100'0000, 0x7101'0000, 0, "", "/dotnet/libclrjit.so"});
  }

  // One for each millisecond. The runtime's frames lie under each stack.
  void ran(int from_ms, int to_ms, Stack stack, SamplePlace place = {}, uint64_t thread = 1) {
    stack.insert(stack.end(), {main, in_runtime, in_runtime + 8});
    for (int ms = from_ms; ms < to_ms; ++ms) {
      store(*this, ms + 0.5, collector::KernelSample{{}, 2, 1000, place, covers_system_time}, thread, stack);
    }
  }

  // Thread 1 has run all the time.
  void read_until(int end_ms) {
    for (uint64_t ms = 0; ms <= static_cast<uint64_t>(end_ms); ms += 20) {
      store(*this, static_cast<double>(ms), collector::ProcessCpu{{}, ms * 1'000'000});
      store(*this, static_cast<double>(ms), collector::ThreadCpu{{}, 1, ms * 1'000'000});
    }
  }

  Result folded() const { return run(finish(), "cpustacks --format folded"); }

  uint64_t main = method("App.P", "Main");
  uint64_t work = method("App.P", "Work");
  uint8_t covers_system_time = 0;
};

}  // namespace

TEST_CASE("the GC and the JIT are frames under the method that caused their work", "[sampler]") {
  KernelStory story;
  story.ran(0, 10, {KernelStory::in_runtime, KernelStory::in_runtime + 8, story.work});
  story.blocking_gc(1, 0, 10, 30);
  story.ran(11, 29, {KernelStory::in_runtime, story.work});
  story.ran(11, 14, {story.work}, {}, 2);
  story.ran(40, 47, {KernelStory::in_jit, KernelStory::in_runtime});
  const std::string main = "App!App.P.Main();";
  CHECK(story.folded().out == main + "App!App.P.Work();[GC] 18000\n" + main +
                                  "App!App.P.Work();libcoreclr.so!? 10000\n" + main + "[JIT] 7000\n" + main +
                                  "App!App.P.Work() 3000\n");
}

TEST_CASE("a warming JIT does not hide the application's hot method", "[sampler]") {
  const auto findings_beside = [](uint64_t other_code) {
    KernelStory story;
    story.ran(0, 300, {story.work});
    story.ran(300, 2000, {other_code});
    story.read_until(2000);
    return run(story.finish(), "summary").out;
  };
  CHECK_THAT(findings_beside(KernelStory::in_jit), has("P.Work() ran for 300.0 ms, 15.0% of the CPU time"));
  CHECK_THAT(findings_beside(KernelStory::in_runtime), !has("P.Work()"));
}

TEST_CASE("time without samples goes to the thread's system calls, in a frame that says so", "[sampler]") {
  KernelStory story;
  story.ran(0, 58, {});
  story.ran(58, 60, {story.work}, SamplePlace::after_system_call);
  story.read_until(200);
  const Result result = story.folded();
  CHECK_THAT(result.out,
             has("Main() 58000\n") && has("Work() 2000\n") && has("Work();[kernel, estimated] 140000\n"));
  CHECK_THAT(result.err, has("70% of the CPU time is the kernel's own") && has("--sampler runtime"));
  CHECK(real(json_of(story.finish(), "cpustacks --from 101 --to 200")["totalCpuTimeMs"]) == 100);
}

TEST_CASE("a system call long ago does not get the time without samples", "[sampler]") {
  KernelStory story;
  story.ran(0, 1, {story.work}, SamplePlace::after_system_call);
  story.ran(1, 3000, {});
  story.read_until(3400);
  CHECK_THAT(story.folded().out, has("\n[kernel, estimated] 400000\n") && !has(";[kernel"));
}

TEST_CASE("with privilege the kernel's time is sampled, and nothing is estimated", "[sampler]") {
  KernelStory story;
  story.covers_system_time = 1;
  story.ran(0, 30, {story.work}, SamplePlace::kernel);
  story.ran(30, 38, {story.work}, SamplePlace::after_system_call);
  story.read_until(40);
  CHECK_THAT(story.folded().out, has("Work();[kernel] 30000\n") && !has("estimated"));
}

TEST_CASE("with privilege, a thread's time that no sample has still counts", "[sampler]") {
  KernelStory story;
  story.covers_system_time = 1;
  story.ran(0, 70, {story.work});
  story.read_until(100);
  const Result result = story.folded();
  CHECK_THAT(result.out, has("Work() 70000\n") && has("[between samples] 30000\n"));
  CHECK_THAT(result.err, !has("the kernel's own"));
}

TEST_CASE("lost samples keep their time, in a row of their own", "[sampler]") {
  KernelStory story;
  story.ran(0, 70, {story.work});
  // Records of other kinds are in the count too.
  store(story, 95, collector::LostSamples{{}, GENERATE(30U, 200U)});
  story.read_until(100);
  CHECK_THAT(story.folded().out, has("[lost samples] 30000\n") && !has("estimated"));
}

TEST_CASE("an inlined method has a frame of its own, under the method that it lies in", "[sampler]") {
  KernelStory story;
  story.ran(0, 5, {story.work});
  story.ran(5, 7, {story.work + 1});
  const uint64_t host = story.work - 1;  // The story gives a method its start as its id.
  store(story, 0, collector::InlinedMethod{{}, 77, 1, 0x06000099, "App.Q", "Stir", "(int32)"});
  store(story, 0, collector::InlinedCode{{}, story.work, 1, host, 1, 77, 0});
  CHECK_THAT(story.folded().out,
             has("App.P.Work() 2000\n") && has("!App.Q.Stir(int32) [inlined in App.P.Work()] 5000\n"));
}

TEST_CASE("a stack is cut only where the collector says so, whatever its depth", "[sampler]") {
  KernelStory story;
  story.ran(0, 5, Stack(97, story.work));
  CHECK_THAT(story.folded().out, !has("[truncated stack]"));
  store(story, 9, collector::KernelSample{{}, 2, 1000}, 1, {story.work, collector::lost_root_address});
  CHECK_THAT(story.folded().out, has("[truncated stack];App!App.P.Work() 1000\n"));
}

}  // namespace pvanalyze::test
