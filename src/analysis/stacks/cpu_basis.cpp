#include "pvanalyze/analysis/stacks/cpu_basis.h"

#include <array>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/base/numbers.h"

namespace pvanalyze {

std::string_view name_of(CpuBasis basis) {
  constexpr auto names = std::to_array<std::string_view>({"estimate", "counter", "kernel", "kernel"});
  return names.at(index_of(basis));
}

std::string_view description_of(CpuBasis basis) {
  constexpr auto descriptions = std::to_array<std::string_view>({
      "an estimate from the sampler alone",
      "scaled to the process's CPU counter",
      "measured by the kernel",
      "measured by the kernel",
  });
  return descriptions.at(index_of(basis));
}

std::string sentence_on(CpuBasis basis) {
  return "CPU time is " + std::string(description_of(basis)) + ".";
}

std::string_view sampler_of(CpuBasis basis) {
  return basis == CpuBasis::kernel_samples ? "kernel" : "runtime";
}

}  // namespace pvanalyze
