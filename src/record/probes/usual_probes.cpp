#include "pvanalyze/record/probes/usual_probes.h"

namespace pvanalyze::record {

std::vector<ProbeOpener> usual_probes() {
  return {open_thread_cpu_probe};
}

}  // namespace pvanalyze::record
