// CPU samples by the kernel, in place of the runtime's. The runtime can stop a thread only at safe points, so
// its samples miss small methods and hot lines, and it costs a busy thread far more.
#pragma once

#include "pvanalyze/record/probe.h"
#include "pvanalyze/record/sampler/changing_intervals.h"
#include "pvanalyze/record/sampler/hot_code.h"
#include "pvanalyze/record/sampler/inlined_calls.h"
#include "pvanalyze/record/sampler/native_names.h"
#include "pvanalyze/record/sampler/short_threads.h"
#include "pvanalyze/record/sampler/unwinder.h"

namespace pvanalyze::record {

class KernelSampler final : public Probe {
 public:
  KernelSampler(int64_t process, std::unique_ptr<SampleRings> rings, std::unique_ptr<ProcessCode> code);

  void subscribe(Dispatcher& runtime_events) override;
  Milliseconds poll(Instant now, AddedEvents& events) override;
  void stop(Instant now, AddedEvents& events) override;
  void catch_up(Instant time, AddedEvents& events) override;

  CodeSpace& code() { return code_; }
  Unwinder& unwinder() { return unwinder_; }

 private:
  struct SampledMoment {
    Instant time;
    std::chrono::nanoseconds weight{};
    uint32_t thread = 0;
    bool is_in_kernel = false;
  };

  // The runtime tells of a new method up to a tenth of a second after it has begun to run.
  struct HeldSample {
    SampledMoment moment;
    std::vector<uint8_t> record;
  };

  void drain(Instant now, AddedEvents& events);
  void take(Bytes record, Instant now, AddedEvents& events);
  void take_sample(const PerfSample& sample, Bytes record, AddedEvents& events);
  void store(const SampledMoment& moment, std::vector<uint64_t> stack, AddedEvents& events);
  void drop_thread_start(std::vector<uint64_t>& stack);
  bool follows_system_call(uint64_t address);

  int64_t process_;
  std::unique_ptr<SampleRings> rings_;
  ChangingIntervals intervals_{*rings_};
  ShortThreads short_threads_{*rings_};
  CodeSpace code_;
  Unwinder unwinder_{code_};
  NativeNames native_names_{code_};
  InlinedCalls inlined_calls_{code_.process()};
  HotCode hot_code_{code_, native_names_};
  std::multimap<Instant, HeldSample> held_;
  bool is_sampling_ = false;
};

}  // namespace pvanalyze::record
