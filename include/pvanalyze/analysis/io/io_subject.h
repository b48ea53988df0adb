// Disk and file I/O in the table of subjects.
#pragma once

#include "pvanalyze/analysis/survey/subject.h"

namespace pvanalyze {

namespace topics {
extern const Topic io;
}

Subject io_subject();

}  // namespace pvanalyze
