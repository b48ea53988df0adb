// The table of subjects. `info`, `summary`, `diff`, `timeline`, `collect` and the commands that show stacks
// read it, and name no subject themselves.
#pragma once

#include <vector>

#include "pvanalyze/analysis/survey/subject.h"

namespace pvanalyze {

const std::vector<const Subject*>& all_subjects();

// Those of all subjects, in the order of the table.
const std::vector<Metric>& all_metrics();
const std::vector<StackSource>& all_stack_sources();

}  // namespace pvanalyze
