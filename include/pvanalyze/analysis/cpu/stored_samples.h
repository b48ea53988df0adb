// The kernel's samples as `collect` stores them. Unlike those of a machine-wide recording they know the
// runtime's own work, and may lack the time that the kernel itself took.
#pragma once

#include <functional>
#include <optional>
#include <set>

#include "pvanalyze/analysis/cpu/unsampled_time.h"
#include "pvanalyze/analysis/stacks/call_sites.h"
#include "pvanalyze/schema/collector/sampler_events.h"

namespace pvanalyze {

class StoredSamples : Analyzer {
 public:
  struct Listener {
    std::function<void(ProcessId)> on_sampler;  // it ran, even if it found nothing
    std::function<void(const Event&, SampleMarks, double interval_ms)> on_sample;
  };

  StoredSamples(Dispatcher& events, CallSites& sites, Delivery delivery, Listener listener);

  // For after the pass. It covers the window.
  const UnsampledTime& unsampled() const { return unsampled_; }

 private:
  void follow_runtime_work(Dispatcher& events);
  void add(const Event& event, const collector::KernelSample& sample);
  RuntimeWork work_of(ThreadKey thread, double time_ms) const;

  const Window& window_;
  CallSites& sites_;
  Listener listener_;
  UnsampledTime unsampled_;
  bool has_sampler_ = false;
  std::optional<ThreadKey> collecting_;  // has stopped the others for a GC
  std::set<ThreadId> compiling_;
  HashMap<ThreadId, double> described_method_ms_;  // when each last did
};

}  // namespace pvanalyze
