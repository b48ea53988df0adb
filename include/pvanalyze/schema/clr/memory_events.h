// Why a GC ran, what hinders it, and what fills memory beside the heap.
#pragma once

#include "pvanalyze/schema/clr/gc_events.h"

namespace pvanalyze::clr {

struct GcTriggered : View<GcTriggered, runtime(35)> {
  GcReason reason;

  void fields(auto& field) { field("Reason", reason); }
};

// One more part of the event that GcHeapStats reads. It is 0 after a background GC.
struct PinnedObjectsCounted : View<PinnedObjectsCounted, runtime(4)> {
  uint32_t count;

  void fields(auto& field) { field("PinnedObjectCount", count); }
};

struct GcSettingsListed : View<GcSettingsListed, rundown(10)> {
  uint64_t heap_limit;  // 0 if there is none; in a container it is 75% of the memory unless it is set

  void fields(auto& field) { field("HardLimit", heap_limit); }
};

struct AssemblyLoaded : View<AssemblyLoaded, runtime(154)> {};
struct AssemblyUnloaded : View<AssemblyUnloaded, runtime(155)> {};

// On the thread that starts another.
struct ThreadStarting : View<ThreadStarting, runtime(70)> {};

}  // namespace pvanalyze::clr
