// The numbers of requests, calls and statements by which traces are compared.
#pragma once

#include <vector>

#include "pvanalyze/analysis/survey/subject.h"

namespace pvanalyze {

std::vector<Metric> request_metrics();
Breakdown mean_time_by_endpoint();

}  // namespace pvanalyze
