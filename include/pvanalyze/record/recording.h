// What to record from a runtime.
#pragma once

#include <vector>

#include "pvanalyze/record/probe.h"
#include "pvanalyze/record/recorder.h"

namespace pvanalyze::record {

struct RecordingPlan {
  SessionRequest session;
  std::vector<ProbeOpener> probes;
  Milliseconds patience{15'000};  // with a runtime that says nothing when it should
  bool shortens_jit_decisions = false;
};

}  // namespace pvanalyze::record
