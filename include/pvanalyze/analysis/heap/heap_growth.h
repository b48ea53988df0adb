// Tells from GC events alone whether a heap keeps growing.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "pvanalyze/analysis/gc/gc_log.h"

namespace pvanalyze {

// Sizes are those of the objects that a GC left, without free space.
struct HeapGrowth {
  ProcessId process{};
  double from_bytes = 0;
  double to_bytes = 0;
  double duration_ms = 0;
  size_t gc_count = 0;

  // Only a full GC shows that old objects are still in use.
  bool survived_full_gc = false;

  // The figures end where the program's allocations fell off. The heap has stayed that large since.
  bool stopped_with_load = false;
};

// Of the process that grew most. `gcs` are in order of start, and `end_ms` is where the window ends.
std::optional<HeapGrowth> find_heap_growth(const std::vector<const Gc*>& gcs, double end_ms);

}  // namespace pvanalyze
