// The trace as a whole, in the table of subjects: its length, and its events of any kind.
#pragma once

#include "pvanalyze/analysis/survey/subject.h"

namespace pvanalyze {

Subject events_subject();

}  // namespace pvanalyze
