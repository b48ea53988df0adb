// GCs and their pauses as a lane of the timeline.
#pragma once

#include "pvanalyze/analysis/survey/lane.h"

namespace pvanalyze {

Lane gc_lane();

}  // namespace pvanalyze
