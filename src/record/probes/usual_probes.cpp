#include "pvanalyze/record/probes/usual_probes.h"

#include "pvanalyze/record/probes/session_rules.h"

namespace pvanalyze::record {

std::vector<ProbeOpener> usual_probes(SamplerChoice sampler) {
  return {sampler_opener(sampler),  open_thread_cpu_probe,   open_usage_probe,
          read_meters_from_sidecar, give_meters_a_client_id, skip_methods_for_gcs_alone};
}

}  // namespace pvanalyze::record
