// The doubts that go with an estimate of allocations.
#pragma once

#include <algorithm>
#include <vector>

#include "pvanalyze/analysis/memory/allocations.h"
#include "pvanalyze/trace/remarks.h"

namespace pvanalyze {

inline void note_old_ticks(const std::vector<AllocationRow>& rows, const Remarks& remarks) {
  if (std::all_of(rows.begin(), rows.end(),
                  [](const AllocationRow& row) { return row.totals.counts_objects; }))
    return;
  remarks.note(
      "these allocation ticks give no object sizes, so counts are n/a; before .NET 6 their byte totals are "
      "not reliable, and can be several times too high");
}

}  // namespace pvanalyze
