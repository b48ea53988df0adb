// One process's samples by the runtime's sampler, each with its state and its CPU time. That comes from the
// kernel's readings if the trace has them, and is estimated if not.
#pragma once

#include <optional>
#include <span>

#include "pvanalyze/analysis/cpu/cpu_estimate.h"
#include "pvanalyze/analysis/cpu/cpu_sharing.h"

namespace pvanalyze {

// All that the trace has about the CPU time of a process. It must outlive the SampledTime.
struct CpuEvidence {
  ProcessId process{};
  const SampledProcess& samples;
  const ProcessReadings* readings = nullptr;
  std::vector<CpuInterval> counter;
  EstimateSettings settings;
};

class SampledTime {
 public:
  SampledTime(CpuEvidence evidence, CallSites& sites, WaitSigns& signs, PlaceNumbers& place_numbers,
              Buckets buckets);
  SampledTime(const SampledTime&) = delete;
  SampledTime& operator=(const SampledTime&) = delete;

  ProcessId process() const { return evidence_.process; }
  CpuBasis basis() const { return sharing_ ? CpuBasis::kernel : estimate_.basis; }
  bool is_overloaded() const { return estimate_.is_overloaded; }
  double unsampled_ms() const { return estimate_.unsampled_ms; }
  bool is_at_poll(SiteId site) const { return places_.is_at_poll(site); }

  // Covers the window. Thread by thread, each in time order.
  void replay(const StretchVisitor& visit);

 private:
  void replay_thread(ThreadId id, const SampledThread* thread, const StretchVisitor& visit);
  void replay_unsampled(ThreadId id, std::string_view name, std::span<const UnsampledCpu> parts,
                        const StretchVisitor& visit);
  std::string row_name(ThreadId id) const;

  CpuEvidence evidence_;
  CallSites& sites_;
  Buckets buckets_;
  WaitingPlaces places_;
  std::optional<CpuSharing> sharing_;
  CpuEstimate estimate_;  // without `sharing_`
};

}  // namespace pvanalyze
