// Chooses who takes the CPU samples of a recording.
#pragma once

#include "pvanalyze/record/probe.h"

namespace pvanalyze::record {

enum class SamplerChoice : uint8_t { automatic, kernel, runtime };

// For a session that asks for the runtime's sampler: puts the kernel's in its place where that can run, and
// else says why not. With `kernel` that is an InputError.
ProbeOpener sampler_opener(SamplerChoice choice);

}  // namespace pvanalyze::record
