// What is known of one garbage collection. Sizes are in bytes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pvanalyze/schema/clr/gc_events.h"
#include "pvanalyze/trace/event.h"

namespace pvanalyze {

template <class T>
using PerGeneration = std::array<T, clr::generation_count>;

// One generation around one GC, or a sum of such.
struct GenerationHistory {
  double size_before = 0;
  double objects_before = 0;  // the size less its free space
  double size_after = 0;
  double objects_after = 0;
  double survived = 0;

  GenerationHistory& operator+=(const GenerationHistory& other);

  // A background GC also counts as survivors the objects that came in while it ran. They were not in
  // `objects_before`, so a share of that must leave out at least those beyond it.
  GenerationHistory with_own_survivors() const {
    GenerationHistory own = *this;
    own.survived = std::min(survived, objects_before);
    return own;
  }
};

// The GC's own account of a collection, summed over the heaps.
struct GcHistory {
  size_t arrival = 0;  // numbers the histories of a process in the order they were written
  uint32_t heap_count = 0;
  size_t generation_count = 0;  // 0 if the heaps' events were lost
  PerGeneration<GenerationHistory> generations;
  bool tells_causes = true;  // the four that follow
  uint32_t conditions = 0;   // the runtime's bits for why it condemned that generation
  uint32_t asked_generation = 0;
  uint32_t over_budget_generation = 0;
  uint32_t overdue_generation = 0;
};

struct Pause {
  double start_ms = 0;
  double end_ms = 0;
};

struct Gc {
  ProcessId process{};
  uint32_t number = 0;
  uint32_t generation = 0;
  clr::GcType type{};
  clr::GcReason reason{};
  double start_ms = 0;
  std::vector<Pause> pauses;  // a background GC has several, or none if they are unknown
  bool overlapped = false;    // another GC started while this one ran in the background
  std::optional<GcHistory> history;
  std::optional<PerGeneration<double>> sizes_after;
  std::optional<double> promoted;
  std::optional<double> size_before;
  std::optional<double> cpu_ms;  // only from another tool's file

  double pause_ms() const;
  std::optional<double> known_pause_ms() const {
    return pauses.empty() ? std::nullopt : std::optional(pause_ms());
  }
  std::optional<double> size_after() const;

  // Whether its history tells of each generation. The events of the heaps may have been lost.
  bool has_generations() const { return history && history->generation_count > 0; }

  // The large and pinned heaps are collected with generation 2.
  bool collects(size_t generation_index) const { return generation >= std::min<size_t>(generation_index, 2); }
};

std::string type_name(const Gc& gc);
std::string reason_name(const Gc& gc);

// One heap, over one GC or several.
struct HeapHistory {
  uint32_t index = 0;
  uint64_t gc_count = 0;
  double last_size = 0;
  double max_size = 0;
  GenerationHistory all;        // summed over every generation of every GC
  GenerationHistory collected;  // over those that each GC collected
};

// A GC with all that its source told of it.
struct TrackedGc {
  Gc gc;
  size_t position = 0;                       // numbers the GCs of a process from 0, by their start
  std::vector<HeapHistory> heaps;            // each heap in this GC alone
  PerGeneration<double> left_by_previous{};  // zeros if that is unknown

  // Adds it to the GC's history, which must exist.
  void add_heap(uint32_t index, std::span<const clr::GcPerHeapHistory::Generation> generations);
};

}  // namespace pvanalyze
