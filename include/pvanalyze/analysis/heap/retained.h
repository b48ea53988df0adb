// The retained size of every type: the bytes that no root would reach if all objects of the type were gone.
//
// A dominator tree of objects would miss what several objects of one type share, and a search for each type
// would take too long. So this finds dominating *types*: for each object, the set of types that lie on every
// path to it. That set is the intersection, over the objects that refer to it, of their own set and type.
// Sets start from the first path found and only shrink, so passing changes on until none is left is exact.
#pragma once

#include <cstdint>
#include <vector>

#include "pvanalyze/analysis/heap/heap_graph.h"

namespace pvanalyze {

struct RetainedByType {
  uint64_t bytes = 0;  // They include the type's own objects, even those that no root reaches.

  // An object is *marked* if it is of a marked type, or one retains it.
  uint64_t marked_bytes = 0;    // among `bytes`
  uint64_t marked_objects = 0;  // of the type itself
  uint64_t marked_object_bytes = 0;
};

// Both are by type.
std::vector<RetainedByType> find_retained(const HeapGraph& graph, const std::vector<bool>& is_marked);

}  // namespace pvanalyze
