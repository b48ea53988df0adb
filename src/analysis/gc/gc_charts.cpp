#include "pvanalyze/analysis/gc/gc_charts.h"

#include "pvanalyze/base/units.h"

namespace pvanalyze {

std::vector<Chart> gc_charts(const GcSummary& summary, double from_ms) {
  const double to_ms = from_ms + summary.window_ms;
  Chart sizes{"Heap size after each GC", Chart::Kind::stacked_areas, "MB", from_ms, to_ms};
  Chart pauses{"Pauses", Chart::Kind::spikes, "ms", from_ms, to_ms};
  Chart heaps{"Heap count", Chart::Kind::steps, "", from_ms, to_ms, {}, {{"heaps"}}};
  for (const std::string_view name : generation_names) sizes.series.push_back({std::string(name)});
  pauses.series.assign(sizes.series.begin(), sizes.series.begin() + 3);

  for (const Gc* const gc : summary.gcs) {
    pauses.times_ms.push_back(gc->start_ms);
    for (size_t generation = 0; generation < pauses.series.size(); ++generation) {
      pauses.series[generation].values.push_back(gc->generation == generation ? gc->known_pause_ms()
                                                                              : std::nullopt);
    }
    if (gc->history) {
      heaps.times_ms.push_back(gc->start_ms);
      heaps.series.front().values.emplace_back(gc->history->heap_count);
    }
    // A background GC's sizes are those at its end, long after its place in the list.
    if (!gc->sizes_after || gc->overlapped) continue;
    sizes.times_ms.push_back(gc->start_ms);
    for (size_t generation = 0; generation < sizes.series.size(); ++generation) {
      sizes.series[generation].values.push_back(to_mb((*gc->sizes_after)[generation]));
    }
  }
  if (summary.max_heap_size) {
    sizes.mark = {"Max Heap Size", *summary.max_heap_size / bytes_per_mb};
    sizes.caption = "The heap is largest just before a GC, so its maximum lies above what the GCs leave.";
  }
  std::vector<Chart> charts{std::move(sizes), std::move(pauses), std::move(heaps)};
  std::erase_if(charts, [](const Chart& chart) { return chart.times_ms.empty(); });
  return charts;
}

}  // namespace pvanalyze
