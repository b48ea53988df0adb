// How far the weights of a profile of CPU time can be trusted.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pvanalyze {

// What a CPU time rests on, the weakest first.
enum class CpuBasis : uint8_t {
  estimate,        // the sampler alone
  counter,         // scaled to the runtime's CPU counter
  kernel,          // scaled to the kernel's readings of each thread
  kernel_samples,  // the others have the runtime's samples
};

// The value of `cpuBasis`, and the same in words.
std::string_view name_of(CpuBasis basis);
std::string_view description_of(CpuBasis basis);
std::string sentence_on(CpuBasis basis);

// The value of `sampler`: who took the samples.
std::string_view sampler_of(CpuBasis basis);

}  // namespace pvanalyze
