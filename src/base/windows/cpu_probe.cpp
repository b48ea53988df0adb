#include "pvanalyze/base/cpu_probe.h"

namespace pvanalyze {

// Windows charges a thread a whole clock tick at a time, which is too coarse to share among samples.
int64_t clock_offset_ns(int64_t /*process*/) {
  return 0;
}

std::unique_ptr<CpuProbe> CpuProbe::open(int64_t /*process*/) {
  return nullptr;
}

}  // namespace pvanalyze
