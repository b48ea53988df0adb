// Keeps a chart's data in proportion to the pixels that show it.
#pragma once

#include <cstddef>

#include "pvanalyze/analysis/survey/figures.h"

namespace pvanalyze {

inline constexpr size_t most_chart_points = 4000;

// With more points than that, the time axis is cut into stretches. Each keeps its highest and its lowest
// point and the highest of each series, so no peak is lost. The caption says so.
Chart thinned_chart(const Chart& chart, size_t most_points = most_chart_points);

}  // namespace pvanalyze
