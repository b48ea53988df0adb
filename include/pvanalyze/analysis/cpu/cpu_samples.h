// Where threads ran and waited, and how much CPU time that took: the one way in to this folder.
//
// A trace has the kernel's own samples (kernel_samples.h), or those of the runtime's sampler (sample_log.h).
// The second kind must be told apart as running or waiting, and given their CPU time (sampled_time.h).
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "pvanalyze/analysis/cpu/cpu_notes.h"
#include "pvanalyze/analysis/cpu/kernel_samples.h"
#include "pvanalyze/analysis/cpu/sample_groups.h"
#include "pvanalyze/analysis/cpu/sampled_time.h"
#include "pvanalyze/analysis/stacks/profile_builder.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze {

class CpuSamples : Analyzer {
 public:
  using Stretch = SampleStretch;

  // There may be 256 buckets at most.
  CpuSamples(Dispatcher& events, CallSites& sites, const TraceHeader& header, Buckets buckets = {},
             SampleDetail detail = SampleDetail::times);

  // These are for after the pass, and cover the window. Each of the first four says in notes why what it
  // gives may be wrong.
  const SampleGroups& groups();
  // Nothing if the process has no samples at all.
  std::optional<double> running_ms(ProcessId process);
  Profile profile(ThreadStates states);
  // The same with the builder's filters. It returns the time that the stacks which pass them waited.
  double add_to(ProfileBuilder& builder, ThreadStates states);

  Weight total(ThreadStates states);
  // Thread by thread, each in time order, if the times were kept.
  void replay(const StretchVisitor& visit);

  // The weakest among the processes. Nothing if the trace has no samples that can give CPU time.
  std::optional<CpuBasis> basis();
  // The kernel's samples alone tell nothing of waits.
  bool measures_waiting();
  bool has_stored_waits() const { return kernel_.has_stored_waits(); }
  // Whether the CPU time is an estimate from a machine with too few cores, and so an upper one.
  bool is_overloaded();

 private:
  std::deque<SampledTime>& sampled();
  const SampleGroups& unremarked_groups();
  void note_doubts_of_total();
  MethodDoubts doubts_of_methods(const std::function<bool(const Origin&)>& accepts);

  const Window& window_;
  const Remarks& remarks_;
  CallSites& sites_;
  Buckets buckets_;
  std::optional<uint32_t> cores_;
  double nominal_interval_ms_;
  SampleLog log_;
  KernelReadings readings_;
  CpuCounter counter_;
  KernelSamples kernel_;
  PlaceNumbers place_numbers_;
  std::optional<std::deque<SampledTime>> sampled_;
  std::optional<SampleGroups> groups_;
  HashMap<ProcessId, double> running_ms_;
  std::optional<double> estimated_system_ms_;
  bool has_noted_total_ = false;
  bool has_noted_states_ = false;
};

}  // namespace pvanalyze
