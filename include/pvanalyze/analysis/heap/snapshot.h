// What is kept of one heap snapshot: figures by type, and the paths that hold the objects.
#pragma once

#include <cstdint>
#include <future>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/heap/root_paths.h"
#include "pvanalyze/trace/event.h"

namespace pvanalyze {

struct HeapTotals {
  ProcessId process{};
  double time_ms = 0;
  uint64_t objects = 0;
  uint64_t references = 0;
  uint64_t bytes = 0;

  // Its GC ended, its events have no gap, and the objects got all their references. Otherwise the counts are
  // lower bounds.
  bool is_whole = false;
};

struct HeapSums {
  uint64_t count = 0;
  uint64_t bytes = 0;
  uint64_t retained_bytes = 0;
};

struct HeapType {
  uint64_t id = 0;
  std::string name;  // empty if the trace does not name it
  HeapSums all;
  HeapSums of_recording;  // the part of that which only the description of events holds
};

// Only a whole one has retained sizes and paths.
struct HeapSnapshot {
  HeapTotals totals;
  std::vector<HeapType> types;  // by TypeIndex
  RootPaths paths;
  bool has_type_ids = true;  // the runtime's, which hold for all snapshots of a process

  // Finds the retained sizes and the paths. The types must have their names.
  void walk(HeapGraph graph, std::launch launch);
};

// An EventSource describes its events by reflection when a recording first turns it on, and keeps that.
bool describes_events(std::string_view type_name);

// How a static field is called as a root.
std::string static_root_name(std::string_view field, bool is_thread_static);

}  // namespace pvanalyze
