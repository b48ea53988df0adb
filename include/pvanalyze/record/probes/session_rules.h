// What a session asks of the runtime besides its providers. These are rows among the probes, because they too
// depend on the target, but they add no probe.
#pragma once

#include "pvanalyze/record/probe.h"

namespace pvanalyze::record {

// From a neighbouring container the operating system tells nothing of the process. Since .NET 9 its runtime's
// meter does, and unlike its EventCounters changes nothing for the application's own listeners.
void read_meters_from_sidecar(ProbeSetup& setup);

// Recordings share a process's meters, which run until as many have ended as there were distinct ClientIds.
void give_meters_a_client_id(ProbeSetup& setup);

// A recording of GCs alone needs no stacks, and so no list of methods. Runtimes before .NET 9 can only leave
// out the whole rundown, which also has the GC's settings.
void skip_methods_for_gcs_alone(ProbeSetup& setup);

}  // namespace pvanalyze::record
