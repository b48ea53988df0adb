// One process's GCs as charts over time.
#pragma once

#include <vector>

#include "pvanalyze/analysis/gc/gc_summary.h"
#include "pvanalyze/analysis/survey/figures.h"

namespace pvanalyze {

// Heap size by generation, pauses, and heap count. One that would be empty is left out.
std::vector<Chart> gc_charts(const GcSummary& summary, double from_ms);

}  // namespace pvanalyze
