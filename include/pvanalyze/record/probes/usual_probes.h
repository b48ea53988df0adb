// The probes of every recording that is saved, other than a heap snapshot.
#pragma once

#include "pvanalyze/record/sampler/sampler_choice.h"

namespace pvanalyze::record {

std::vector<ProbeOpener> usual_probes(SamplerChoice sampler = SamplerChoice::runtime);

// Each thread's CPU time, as the kernel counts it.
void open_thread_cpu_probe(ProbeSetup& setup);

// The process's CPU time, memory and threads, and its container's limits.
void open_usage_probe(ProbeSetup& setup);

}  // namespace pvanalyze::record
