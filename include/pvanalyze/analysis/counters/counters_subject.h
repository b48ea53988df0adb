// Counters in the table of subjects.
#pragma once

#include "pvanalyze/analysis/survey/subject.h"

namespace pvanalyze {

namespace topics {
extern const Topic counters;
}

Subject counters_subject();

}  // namespace pvanalyze
