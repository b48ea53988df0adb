// What is allocated, and what stays on the heap.
#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/heap/heap_growth.h"
#include "pvanalyze/analysis/heap/heap_subject.h"
#include "pvanalyze/analysis/memory/allocations_subject.h"

namespace pvanalyze {
namespace {

constexpr Threshold large_objects_threshold{100e6, 20};   // bytes, and percent of all that was allocated
constexpr size_t large_object_gen2s = 3;                  // or else so many gen2 GCs that they set off
constexpr Threshold allocation_site_threshold{20e6, 30};  // bytes, and percent of all that was allocated

Findings find_large_objects(const Survey& survey) {
  const PauseStatistics gen2s = survey.part<GcPart>().pauses_where(
      [](const Gc& one) { return one.generation == 2 && one.reason == clr::GcReason::alloc_large; });
  AllocationTotals totals;
  for (const AllocationRow& row : survey.part<AllocationsPart>().types) totals += row.totals;
  const double percent = percent_of(totals.large_bytes, totals.bytes);
  if (gen2s.count < large_object_gen2s && !large_objects_threshold.is_reached(totals.large_bytes, percent))
    return {};
  std::string evidence = fmt::format("Large allocations set off {}", counted(gen2s.count, "gen2 GC"));
  if (totals.samples > 0)
    evidence += fmt::format("; they were {}, {:.0f}% of all", decimal_size(totals.large_bytes), percent);
  return {{evidence + ".",
           totals.samples > 0 ? NextStep{"alloc", "--top 5 --stacks"} : NextStep{"gcstats", "--details"},
           gen2s.total_ms}};
}

Findings find_allocation_site(const Survey& survey) {
  const auto& part = survey.part<AllocationsPart>();
  const std::optional<HeaviestFrame> site = heaviest_frame(part.allocation_sites);
  if (!site || site->full_name == unnamed_frame ||
      !allocation_site_threshold.is_reached(site->amount, site->percent))
    return {};
  return {
      {fmt::format("{} allocated {}, {:.1f}% of all.", site->name, decimal_size(site->amount), site->percent),
       {"alloc", "--top 5 --stacks"},
       part.gc.pauses.total_ms * site->percent / 100}};
}

NextStep take_two_snapshots(ProcessId process) {
  return {
      "collect",
      fmt::format("{} && sleep 30 && pvanalyze collect {} && pvanalyze heap after.nettrace --base "
                  "before.nettrace",
                  snapshot_options(process, "before.nettrace"), snapshot_options(process, "after.nettrace")),
      NextStep::Reads::no_trace};
}

std::string heap_growth_evidence(const HeapGrowth& growth) {
  return fmt::format(
      "The heap after each GC rose from {} to {} in {:.1f} s, over {}{}. {} Two snapshots show what grows.",
      decimal_size(growth.from_bytes), decimal_size(growth.to_bytes), growth.duration_ms / 1000,
      counted(growth.gc_count, "GC"), growth.stopped_with_load ? ", until the load stopped" : "",
      growth.survived_full_gc ? "A full GC did not free it."
                              : "No full GC ran late in that time, so some may be garbage.");
}

Findings find_growing_heap(const Survey& survey) {
  const double end_ms = std::min(survey.window().to_ms, survey.pass().duration_ms);
  const std::optional<HeapGrowth> growth = find_heap_growth(survey.part<GcPart>().gcs, end_ms);
  if (!growth) return {};
  const bool has_snapshots = survey.part<HeapPart>().snapshots.totals().size() > 1;
  return {{heap_growth_evidence(*growth),
           has_snapshots ? NextStep{"heap"} : take_two_snapshots(growth->process)}};
}

}  // namespace

std::vector<Rule> memory_rules() {
  return {{.code = "largeObjectChurn", .title = "Large-object churn", .find = find_large_objects},
          {.code = "allocationSite", .title = "A dominant allocation site", .find = find_allocation_site},
          {.code = "heapGrowth",
           .title = "The heap keeps growing",
           .find = find_growing_heap,
           .urgency = Urgency::grows}};
}

}  // namespace pvanalyze
