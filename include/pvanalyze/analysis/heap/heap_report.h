// The types of a heap snapshot as ranked rows, alone or compared with an earlier snapshot.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/heap/snapshot.h"

namespace pvanalyze {

struct HoldingPath {
  std::vector<std::string> steps;  // from the nearest holder to the root; none if no root reaches the type
  uint64_t objects = 0;            // that are held this way
};

// A figure that an incomplete snapshot, or the lack of an earlier one, cannot give is empty.
struct HeapRow {
  std::string name;
  uint64_t count = 0;
  uint64_t bytes = 0;
  std::optional<uint64_t> retained_bytes;
  std::optional<HoldingPath> held_by;  // the commonest path

  // The path with the most bytes under it or, in a comparison, that gained the most. One large list matters
  // more than many empty ones.
  std::optional<HoldingPath> retained_by;

  std::optional<int64_t> count_change;
  std::optional<int64_t> bytes_change;
  std::optional<int64_t> retained_change;
};

struct HeapQuery {
  std::string type;  // a part of the name
  size_t top = 0;
};

struct HeapReport {
  std::vector<HeapRow> rows;  // by retained size, or its growth; without that, by bytes
  size_t matching_types = 0;
  uint64_t unnamed_objects = 0;

  // The snapshots are of two processes, whose type ids differ, so the types of one name were added up.
  bool is_matched_by_name = false;

  // In bytes. The rows' changes leave it out.
  int64_t growth_of_recording = 0;
};

// `base` may be null.
HeapReport report_heap(const HeapSnapshot& snapshot, const HeapSnapshot* base, const HeapQuery& query);

}  // namespace pvanalyze
