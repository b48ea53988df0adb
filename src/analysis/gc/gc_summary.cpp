#include "pvanalyze/analysis/gc/gc_summary.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze {

// A background GC also sees what is allocated while it runs, as growth.
double allocated_before(const Gc& gc, const Gc& previous) {
  const auto positive = [](double bytes) { return std::max(0.0, bytes); };
  const bool is_background = gc.type == clr::GcType::background;
  double sum = 0;
  // A program allocates in generation 0 and in the large and pinned heaps. The others only get survivors.
  for (const size_t index : {size_t{0}, size_t{3}, size_t{4}}) {
    const GenerationHistory& now = gc.history->generations[index];
    const GenerationHistory& then = previous.history->generations[index];
    if (index == 0 && is_background && gc.overlapped) {
      sum += positive(now.size_after - then.size_after);  // The GCs in between have counted the rest.
      continue;
    }
    // Some runtimes leave the "after" of a generation that was not collected at zero.
    const bool is_unset = index != 0 && then.objects_after == 0 && previous.generation < 2;
    sum += positive(now.objects_before - (is_unset ? then.objects_before : then.objects_after));
    if (is_background) sum += positive(now.size_after - now.size_before);
  }
  return sum;
}

namespace {

std::optional<double> allocated_by_histories(const ProcessGcs& log, const Window& window) {
  std::vector<const Gc*> gcs;
  for (const Gc& gc : log.gcs) {
    if (gc.has_generations()) gcs.push_back(&gc);
  }
  sort_by(gcs, [](const Gc* gc) { return gc->history->arrival; });

  Gc empty_heap;
  empty_heap.history.emplace();
  const Gc* previous = log.gcs.front().number == 1 ? &empty_heap : nullptr;
  std::optional<double> sum;
  for (const Gc* const gc : gcs) {
    if (previous != nullptr && window.contains(gc->start_ms))
      sum = sum.value_or(0) + allocated_before(*gc, *previous);
    previous = gc;
  }
  return sum;
}

void add_gc(GcSummary& summary, const Gc& gc) {
  summary.gcs.push_back(&gc);
  if (gc.generation < summary.generation_counts.size()) ++summary.generation_counts[gc.generation];
  summary.max_heap_size = std::max({summary.max_heap_size, gc.size_before, gc.size_after()});
  if (gc.cpu_ms > 0.0) summary.cpu_ms = summary.cpu_ms.value_or(0) + *gc.cpu_ms;
  if (!gc.history) return;
  const uint32_t heaps = gc.history->heap_count;
  summary.min_heap_count = std::min(summary.min_heap_count.value_or(heaps), heaps);
  summary.max_heap_count = std::max(summary.max_heap_count.value_or(heaps), heaps);
}

}  // namespace

std::vector<const Gc*> GcSummary::of_generation(uint32_t generation) const {
  std::vector<const Gc*> chosen = gcs;
  std::erase_if(chosen, [generation](const Gc* gc) { return gc->generation != generation; });
  return chosen;
}

PauseStatistics pause_statistics(std::span<const Gc* const> gcs) {
  std::vector<double> pauses;
  double total_ms = 0;
  for (const Gc* const gc : gcs) {
    if (!gc->pauses.empty()) total_ms += pauses.emplace_back(gc->pause_ms());
  }
  if (pauses.empty()) return {gcs.size()};
  std::sort(pauses.begin(), pauses.end());
  const auto percentile = [&pauses](size_t percent) {
    return pauses[(pauses.size() * percent + 99) / 100 - 1];
  };
  return {gcs.size(), total_ms, percentile(50), percentile(90), percentile(99), pauses.back()};
}

std::string heap_count_text(const GcSummary& summary) {
  if (!summary.min_heap_count || !summary.max_heap_count) return std::string(not_available);
  if (summary.min_heap_count == summary.max_heap_count) return std::to_string(*summary.max_heap_count);
  return fmt::format("{} - {}", *summary.min_heap_count, *summary.max_heap_count);
}

std::vector<GcSummary> summarize_gcs(const GcLog& log, const Window& window, double duration_ms) {
  std::vector<GcSummary> summaries;
  for (const ProcessGcs* const process : log.processes()) {
    GcSummary summary;
    for (const Gc& gc : process->gcs) {
      if (window.contains(gc.start_ms)) add_gc(summary, gc);
    }
    if (summary.gcs.empty()) continue;
    summary.log = process;
    summary.pauses = pause_statistics(summary.gcs);
    summary.window_ms = window.length_within(duration_ms);
    summary.allocated = process->tick_bytes ? process->tick_bytes : process->sampled_bytes;
    if (!summary.allocated) {
      summary.allocated = allocated_by_histories(*process, window);
      summary.allocated_is_from_histories = summary.allocated.has_value();
    }
    summaries.push_back(std::move(summary));
  }
  rank_by(summaries, [](const GcSummary& summary) { return summary.pauses.total_ms; });
  return summaries;
}

}  // namespace pvanalyze
