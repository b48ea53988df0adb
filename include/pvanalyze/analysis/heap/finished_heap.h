// The snapshot of a graph that another tool has made. If that is a sample, each object counts as often as the
// tool says.
#pragma once

#include <future>

#include "pvanalyze/analysis/heap/snapshot.h"
#include "pvanalyze/schema/finished/heap.h"

namespace pvanalyze {

// Without `walks` it has neither retained sizes nor paths. The process and the time are left to the caller.
HeapSnapshot snapshot_of(const finished::Heap& heap, bool walks, std::launch launch);

}  // namespace pvanalyze
