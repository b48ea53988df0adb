// Requests in a timeline.
#pragma once

#include "pvanalyze/analysis/survey/lane.h"

namespace pvanalyze {

Lane requests_lane();

}  // namespace pvanalyze
