// A process's DATAS events as JSON.
#pragma once

#include "pvanalyze/analysis/datas.h"
#include "pvanalyze/render/json.h"

namespace pvanalyze {

// The three lists of `log`, and then the overview.
Json datas_keys(const DatasLog& log, const DatasLog& whole_log, const Clock& clock);

}  // namespace pvanalyze
