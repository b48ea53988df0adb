// Requests in the table of subjects.
#pragma once

#include "pvanalyze/analysis/requests/requests_topic.h"
#include "pvanalyze/analysis/survey/subject.h"

namespace pvanalyze {

Subject requests_subject();

}  // namespace pvanalyze
