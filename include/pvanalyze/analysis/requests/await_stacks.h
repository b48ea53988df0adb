// Async call stacks, weighed by the time that they waited.
#pragma once

#include "pvanalyze/analysis/survey/stack_source.h"

namespace pvanalyze {

StackSource await_stack_source();

}  // namespace pvanalyze
