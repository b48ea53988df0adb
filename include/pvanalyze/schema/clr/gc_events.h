// The events of the garbage collector.
#pragma once

#include <array>

#include "pvanalyze/schema/clr/view.h"

namespace pvanalyze::clr {

// Generations 0 to 2, the large object heap, and since .NET 5 the pinned object heap.
inline constexpr size_t generation_count = 5;

enum class SuspendReason : uint32_t { for_gc = 1, for_gc_preparation = 6 };

// `foreground` is a blocking GC that runs during a background one. Only other tools' files leave a type or a
// reason `unknown`.
enum class GcType : uint32_t { blocking, background, foreground, unknown = UINT32_MAX };

enum class GcReason : uint32_t {
  alloc_small = 0,
  induced = 1,
  low_memory = 2,
  alloc_large = 4,
  induced_not_forced = 7,
  induced_low_memory = 9,
  induced_compacting = 10,
  low_memory_host = 11,
  low_memory_host_blocking = 13,
  induced_aggressive = 17,
  unknown = UINT32_MAX,
};

struct SuspendBegin : View<SuspendBegin, runtime(9)> {
  SuspendReason reason;

  void fields(auto& field) { field("Reason", reason); }
};

struct SuspendEnd : View<SuspendEnd, runtime(8)> {};

// Threads already run between these two, and the one that restarts them often loses its core to them. So a
// pause ends at the first, as in the runtime's own counter, and at the second only if the first was lost.
struct RestartBegin : View<RestartBegin, runtime(7)> {};
struct RestartEnd : View<RestartEnd, runtime(3)> {};

struct GcStart : View<GcStart, runtime(1)> {
  uint32_t number;
  uint32_t generation;
  GcReason reason;
  GcType type;

  void fields(auto& field) {
    field("Count", number);
    field("Depth", generation);
    field("Reason", reason);
    field("Type", type);
  }
};

struct GcEnd : View<GcEnd, runtime(2)> {
  uint32_t number;

  void fields(auto& field) { field("Count", number); }
};

struct GcHeapStats : View<GcHeapStats, runtime(4)> {
  std::array<uint64_t, 4> sizes;
  std::array<uint64_t, 4> promoted;
  std::optional<uint64_t> pinned_size;
  std::optional<uint64_t> pinned_promoted;

  void fields(auto& field) {
    field("GenerationSize0", sizes[0]);
    field("GenerationSize1", sizes[1]);
    field("GenerationSize2", sizes[2]);
    field("GenerationSize3", sizes[3]);
    field("GenerationSize4", pinned_size);
    field("TotalPromotedSize0", promoted[0]);
    field("TotalPromotedSize1", promoted[1]);
    field("TotalPromotedSize2", promoted[2]);
    field("TotalPromotedSize3", promoted[3]);
    field("TotalPromotedSize4", pinned_promoted);
  }
};

// One GcPerHeapHistory for each heap follows it.
struct GcGlobalHistory : View<GcGlobalHistory, runtime(205)> {
  uint32_t heap_count;
  uint32_t mechanisms;
  std::optional<uint32_t> conditions;

  bool is_background() const { return (mechanisms & 1) != 0; }

  void fields(auto& field) {
    field("NumHeaps", heap_count);
    field("GlobalMechanisms", mechanisms);
    field("CondemnReasons1", conditions);
  }
};

struct GcPerHeapHistory : View<GcPerHeapHistory, runtime(204)> {
  struct Generation {
    uint64_t size_before;
    uint64_t free_list_before;
    uint64_t free_objects_before;
    uint64_t size_after;
    uint64_t free_list_after;
    uint64_t free_objects_after;
    uint64_t pinned_survivors;
    uint64_t other_survivors;

    void fields(auto& field) {
      field("SizeBefore", size_before);
      field("FreeListSpaceBefore", free_list_before);
      field("FreeObjSpaceBefore", free_objects_before);
      field("SizeAfter", size_after);
      field("FreeListSpaceAfter", free_list_after);
      field("FreeObjSpaceAfter", free_objects_after);
      field("PinnedSurv", pinned_survivors);
      field("NonePinnedSurv", other_survivors);
    }
  };

  uint32_t condemned;   // four generation numbers of two bits each
  uint32_t conditions;  // a set of bits
  uint32_t heap_index;
  uint32_t count;
  Rows generations;

  void fields(auto& field) {
    field("CondemnReasons0", condemned);
    field("CondemnReasons1", conditions);
    field("HeapIndex", heap_index);
    field("Count", count);
    field("Values", generations);
  }
};

// A wrapper for events that are told apart by name: see the end of events.txt.
struct GcDynamicEvent : View<GcDynamicEvent, runtime(39)> {
  Text name;
  Bytes data;

  void fields(auto& field) {
    field("Name", name);
    field("Data", data);
  }
};

}  // namespace pvanalyze::clr
