// A garbage collection, and what was allocated before it, as a .gcinfo file has them. Sizes are in bytes.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/schema/clr/allocation_events.h"
#include "pvanalyze/schema/clr/gc_events.h"
#include "pvanalyze/schema/finished/finished.h"

namespace pvanalyze::finished {

// Its event's time is its start.
struct Gc : Result<Gc> {
  static constexpr std::string_view name = "GC";

  using Heap = std::vector<clr::GcPerHeapHistory::Generation>;

  uint32_t number = 0;
  uint32_t generation = 0;
  clr::GcType type = clr::GcType::unknown;
  clr::GcReason reason = clr::GcReason::unknown;
  double pause_start_ms = 0;
  std::optional<double> pause_ms;
  std::optional<double> cpu_ms;
  std::optional<double> size_before;  // for a GC without `heaps`
  std::optional<std::array<double, clr::generation_count>> sizes_after;
  std::optional<double> promoted;
  std::optional<uint32_t> heap_count;
  std::vector<Heap> heaps;
};

// All that was allocated since the one before, of whichever types.
struct Allocated : Result<Allocated> {
  static constexpr std::string_view name = "Allocated";

  double bytes = 0;
};

// The same, with the type of the object that came last.
struct AllocationTick : Result<AllocationTick> {
  static constexpr std::string_view name = "AllocationTick";

  double bytes = 0;
  clr::HeapKind kind{};
  std::string type_name;
};

}  // namespace pvanalyze::finished
