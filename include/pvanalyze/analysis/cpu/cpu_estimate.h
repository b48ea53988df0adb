// Works out CPU time for a trace without the kernel's readings. The sampler takes a thread that is ready but
// has no core for a running one, so on a busy machine the samples' own weights are several times too high.
// All running samples of a round get the same share; docs/cpu.md has the measured error.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pvanalyze/analysis/cpu/cpu_counter.h"
#include "pvanalyze/analysis/cpu/waiting_places.h"

namespace pvanalyze {

struct EstimateSettings {
  std::optional<uint32_t> cores;
  std::optional<double> expected_gap_ms;  // between rounds, if the sampler keeps to an interval
  Window window;
};

struct CpuEstimate {
  std::vector<double> cpu_ms;  // of one running sample, by round
  CpuBasis basis = CpuBasis::estimate;
  bool is_overloaded = false;  // only an estimate can be
  double unsampled_ms = 0;     // what the counter has in the window beyond the time of the running samples
};

// If the counter shows that the parked places were computing after all, this unparks them.
CpuEstimate estimate_cpu(const SampledProcess& process, WaitingPlaces& places,
                         std::span<const CpuInterval> counter, const EstimateSettings& settings);

}  // namespace pvanalyze
