#include "pvanalyze/base/sample_rings.h"

namespace pvanalyze {

std::variant<std::unique_ptr<SampleRings>, SamplerRefusal> SampleRings::open(
    std::optional<int64_t> /*process*/) {
  return SamplerRefusal{true, "it needs Linux on x64"};
}

}  // namespace pvanalyze
