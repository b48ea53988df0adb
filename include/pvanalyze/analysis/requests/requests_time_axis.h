// Requests, calls and other activities on the time axis of an export.
#pragma once

#include <memory>

#include "pvanalyze/analysis/survey/time_axis.h"

namespace pvanalyze {

std::unique_ptr<TimeAxisAnalyzer> requests_on_time_axis(Dispatcher& events);

}  // namespace pvanalyze
