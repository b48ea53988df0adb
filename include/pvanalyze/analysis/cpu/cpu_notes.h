// The notes that say where a CPU profile may be wrong, and when each is worth saying.
#pragma once

#include <vector>

#include "pvanalyze/analysis/cpu/sample_group.h"
#include "pvanalyze/analysis/stacks/profile_builder.h"
#include "pvanalyze/trace/remarks.h"

namespace pvanalyze {

struct MethodDoubts {
  double cpu_ms = 0;  // of the whole profile
  double at_poll_ms = 0;
  std::vector<OriginWeight> parked;
  std::vector<OriginWeight> stuck;
};

// Where it is a guess whether threads ran or waited.
void note_states(const MethodDoubts& doubts, ThreadStates states, CallSites& sites, const Remarks& remarks);

// Where time may be shown on the wrong method.
void note_polls(const MethodDoubts& doubts, const Remarks& remarks);

void note_overload(const Remarks& remarks);

// `unsampled_ms` is what the runtime's counter has beyond the profile's `cpu_ms`.
void note_unsampled(double unsampled_ms, double cpu_ms, const Remarks& remarks);

// `estimated_ms` is the part of the profile's `cpu_ms` that the kernel did not sample.
void note_system_time(double estimated_ms, double cpu_ms, const Remarks& remarks);

// For a machine-wide recording that has either samples or context switches.
void note_missing_half(ThreadStates states, bool has_samples, const Remarks& remarks);

}  // namespace pvanalyze
