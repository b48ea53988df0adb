// GCs and their pauses as a lane of the timeline.
#pragma once

#include "pvanalyze/analysis/overview/lane.h"

namespace pvanalyze {

Lane gc_lane();

}  // namespace pvanalyze
