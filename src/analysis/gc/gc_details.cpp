#include "pvanalyze/analysis/gc/gc_details.h"

#include <algorithm>

namespace pvanalyze {
namespace {

using clr::GcReason;

constexpr uint32_t bits(std::initializer_list<unsigned> numbers) {
  uint32_t mask = 0;
  for (const unsigned number : numbers) mask |= 1U << number;
  return mask;
}

// The runtime's conditions for condemning a generation.
constexpr uint32_t put_off_growth = bits({1});
constexpr uint32_t too_fragmented_for_background = bits({7});
constexpr uint32_t fragmented = bits({8, 9, 10});
constexpr uint32_t raised_from_gen1 = bits({11});
constexpr uint32_t before_out_of_memory = bits({12, 21});
constexpr uint32_t too_small_for_background = bits({13});
constexpr uint32_t high_memory_load = bits({16});
constexpr uint32_t near_hard_limit = bits({22, 23});
constexpr uint32_t background_tuning = bits({24, 25, 26});

Gen2Cause cause_of_request(GcReason reason) {
  switch (reason) {
    case GcReason::low_memory:
    case GcReason::induced_low_memory:
    case GcReason::low_memory_host:
    case GcReason::low_memory_host_blocking: return {"lowMemory", "the system or the host was low on memory"};
    case GcReason::alloc_large: return {"largeObjectBudget", "a large allocation found no room"};
    default: break;
  }
  if (is_induced(reason)) return {"induced", "induced: the program asked for it, as with GC.Collect"};
  return {"requested",
          "the runtime asked for a full GC (" + clr::enum_name("GCReason", index_of(reason)) + ")"};
}

// In the order in which one cause overrules another.
Gen2Cause first_cause(const Gc& gc, const GcHistory& history) {
  const auto has = [&history](uint32_t mask) { return (history.conditions & mask) != 0; };
  if (history.asked_generation == 2) return cause_of_request(gc.reason);
  if (has(before_out_of_memory)) return {"outOfMemory", "a last try before running out of memory"};
  if (has(near_hard_limit)) return {"hardLimit", "near the heap's hard limit, with large objects to reclaim"};
  if (history.over_budget_generation == 2 && gc.reason == GcReason::alloc_large) {
    return {"largeObjectBudget", "the allocation budget for large or pinned objects ran out"};
  }
  if (history.over_budget_generation == 2) {
    return {"budget", "the allocation budget of gen2, or for large or pinned objects, ran out"};
  }
  if (has(raised_from_gen1))
    return {"budget", "raised from gen1, because survivors had used up gen2's budget"};
  if (has(high_memory_load)) return {"memoryLoad", "the machine's memory load was high"};
  if (has(fragmented)) return {"fragmentation", "gen2 was fragmented, and memory was short"};
  if (has(put_off_growth)) return {"heapGrowth", "growing the heap had been put off to this GC"};
  if (history.overdue_generation == 2) return {"elapsedTime", "too long had passed since the last gen2"};
  if (has(background_tuning)) return {"tuning", "background GC tuning called for it"};
  return {"unknown", "the runtime gives no reason; DATAS can force a gen2 without one"};
}

std::optional<double> percent_if_any(double part, double whole) {
  if (whole <= 0) return std::nullopt;
  return percent_of(part, whole);
}

}  // namespace

bool is_induced(GcReason reason) {
  return reason == GcReason::induced || reason == GcReason::induced_not_forced ||
         reason == GcReason::induced_compacting || reason == GcReason::induced_aggressive;
}

GenerationRollup rollup_of(const GcSummary& summary, uint32_t generation) {
  const std::vector<const Gc*> gcs = summary.of_generation(generation);
  GenerationRollup rollup{pause_statistics(gcs)};
  for (const Gc* const gc : gcs) {
    if (gc->type == clr::GcType::background) ++rollup.background_count;
    if (is_induced(gc->reason)) ++rollup.induced_count;
    rollup.promoted += gc->promoted.value_or(0);
  }
  return rollup;
}

std::optional<Occupancy> occupancy_of(const GcSummary& summary, size_t generation) {
  HeapHistory sums;
  for (const Gc* const gc : summary.gcs) {
    if (!gc->history || generation >= gc->history->generation_count) continue;
    const GenerationHistory& history = gc->history->generations[generation];
    ++sums.gc_count;
    sums.last_size = history.size_after;
    sums.max_size = std::max({sums.max_size, history.size_before, history.size_after});
    sums.all += history;
    if (gc->collects(generation)) sums.collected += history.with_own_survivors();
  }
  if (sums.gc_count == 0) return std::nullopt;
  return occupancy_of(sums);
}

Occupancy occupancy_of(const HeapHistory& heap) {
  return {heap.last_size, heap.max_size,
          percent_if_any(heap.collected.survived, heap.collected.objects_before),
          percent_if_any(heap.all.size_after - heap.all.objects_after, heap.all.size_after)};
}

Gen2Cause cause_of(const Gc& gen2) {
  if (!gen2.has_generations() || !gen2.history->tells_causes) {
    if (is_induced(gen2.reason)) return cause_of_request(gen2.reason);
    return {"unknown", gen2.has_generations() ? "the file does not say" : "its history is not in the trace"};
  }
  Gen2Cause cause = first_cause(gen2, *gen2.history);
  if (gen2.type == clr::GcType::background || cause.code == "induced") return cause;
  if ((gen2.history->conditions & too_fragmented_for_background) != 0) {
    cause.explanation += "; blocking, to compact a fragmented heap";
  } else if ((gen2.history->conditions & too_small_for_background) != 0) {
    cause.explanation += "; blocking, as the heap is small";
  }
  return cause;
}

}  // namespace pvanalyze
