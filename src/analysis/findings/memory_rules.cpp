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
constexpr double least_bytes_a_second = 10e6;             // of all sites together; the GC hardly notices less

Findings find_large_objects(const Survey& survey) {
  const PauseStatistics gen2s = survey.part<GcPart>().pauses_where(
      [](const Gc& one) { return one.generation == 2 && one.reason == clr::GcReason::alloc_large; });
  const auto& part = survey.part<AllocationsPart>();
  AllocationTotals totals;
  for (const AllocationRow& row : part.types) totals += row.totals;
  const double percent = percent_of(totals.large_bytes, totals.bytes);
  if (gen2s.count < large_object_gen2s && !large_objects_threshold.is_reached(totals.large_bytes, percent))
    return {};
  std::string evidence = fmt::format("Large allocations set off {}", counted(gen2s.count, "gen2 GC"));
  if (totals.samples > 0)
    evidence += fmt::format("; they were {}, {:.0f}% of all", decimal_size(totals.large_bytes), percent);
  return {{evidence + ".",
           totals.samples > 0 ? NextStep{"alloc", "--top 5 --stacks"} : NextStep{"gcstats", "--details"},
           gen2s.total_ms, place_of(survey, part.large_objects)}};
}

Findings find_allocation_site(const Survey& survey) {
  const auto& part = survey.part<AllocationsPart>();
  if (!part.allocation_sites ||
      survey.per_second(part.allocation_sites->total().amount) < least_bytes_a_second)
    return {};
  const std::vector<HeavyFrame> sites = heavy_frames(survey, origins_of(part.types));
  if (sites.empty() || !allocation_site_threshold.is_reached(sites.front().amount, sites.front().percent))
    return {};
  const HeavyFrame& site = sites.front();
  return {
      {fmt::format("{} allocated {}, {:.1f}% of all.", site.words, decimal_size(site.amount), site.percent),
       {"alloc", "--top 5 --stacks"},
       part.gc.pauses.total_ms * site.percent / 100,
       site.place}};
}

NextStep take_two_snapshots(ProcessId process) {
  return {
      "collect",
      fmt::format("{} && pvanalyze collect {} --delay-seconds 30 && pvanalyze heap after.nettrace --base "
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
  Finding finding{heap_growth_evidence(*growth), take_two_snapshots(growth->process)};
  if (survey.part<HeapPart>().snapshots.totals().size() > 1) {
    finding.next = {"heap"};
  } else if (survey.header().traits.is_from_windows_tracing) {
    finding.evidence += fmt::format(" `PerfView HeapSnapshot {}` takes one.", number_of(growth->process));
    finding.next = {"gcstats", "--timeline"};
  }
  return {finding};
}

}  // namespace

std::vector<Rule> memory_rules() {
  return {
      {.code = "largeObjectChurn",
       .title = "Large-object churn",
       .cure = "Rent arrays of 85 KB or more from ArrayPool, or stream the data in pieces.",
       .find = find_large_objects},
      {.code = "allocationSite",
       .title = "A dominant allocation site",
       .cure = "Reuse or pool its objects, or work on spans in place of copies.",
       .find = find_allocation_site},
      {.code = "heapGrowth",
       .title = "The heap keeps growing",
       .cure =
           "Give the cache or list that grows a bound, or remove the event handlers that keep its objects.",
       .find = find_growing_heap,
       .urgency = Urgency::grows,
       .replaced_by = {"finalizerBlocked"}}};
}

}  // namespace pvanalyze
