// The stack sources that weigh samples: of the threads that ran, of those that waited, and of both.
#pragma once

#include <vector>

#include "pvanalyze/analysis/survey/stack_source.h"

namespace pvanalyze {

std::vector<StackSource> sample_stack_sources(const Topic& topic);

}  // namespace pvanalyze
