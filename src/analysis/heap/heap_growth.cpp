// The rule takes the lowest size that a GC left in each quarter of the GCs, and each must be above the one
// before. Full GCs prove growth by themselves; with others, old objects must be seen to survive. A leak grows
// only while the program works, so if the load ended, the rule is also tried on the GCs before that.
#include "pvanalyze/analysis/heap/heap_growth.h"

#include <algorithm>
#include <iterator>

#include "pvanalyze/analysis/gc/gc_summary.h"
#include "pvanalyze/base/interner.h"

namespace pvanalyze {
namespace {

constexpr double least_growth_bytes = 5e6;
constexpr double least_growth_share = 0.1;
constexpr double least_growth_ms = 5000;  // Most heaps grow for the first few seconds of their work.
constexpr size_t least_full_gcs = 3;
constexpr size_t least_gcs_of_any_kind = 5;
constexpr double least_late_rate_share = 0.25;  // Below this share of the mean rate, it is levelling off.
constexpr double least_old_survival = 0.8;
constexpr double least_gen1_survival = 0.5;
constexpr double most_idle_rate_share = 0.2;   // of the allocation rate under load
constexpr double least_kept_while_idle = 0.8;  // of the growth

struct HeapAfterGc {
  const Gc* gc;
  double bytes;
};

using HeapSeries = std::vector<HeapAfterGc>;

std::optional<double> object_bytes_after(const Gc& gc) {
  if (!gc.has_generations()) return std::nullopt;
  double bytes = 0;
  for (const GenerationHistory& generation : gc.history->generations) bytes += generation.objects_after;
  return bytes;
}

double growth_rate(const HeapAfterGc& from, const HeapAfterGc& to) {
  return (to.bytes - from.bytes) / std::max(to.gc->start_ms - from.gc->start_ms, 1.0);
}

// The low point of each quarter. A heap that only fills and empties has low points that stay level.
HeapSeries low_points(const HeapSeries& series) {
  const size_t parts = std::min<size_t>(series.size(), 4);
  HeapSeries lows;
  for (size_t index = 0; index < series.size(); ++index) {
    if (index * parts / series.size() == lows.size()) lows.push_back(series[index]);
    if (series[index].bytes < lows.back().bytes) lows.back() = series[index];
  }
  return lows;
}

bool keeps_rising(const HeapSeries& series, double end_ms) {
  const HeapSeries lows = low_points(series);
  for (size_t part = 1; part < lows.size(); ++part) {
    if (lows[part].bytes <= lows[part - 1].bytes) return false;
  }
  const HeapAfterGc& first = series.front();
  const HeapAfterGc& last = series.back();
  const double span_ms = last.gc->start_ms - first.gc->start_ms;
  const double least_rate = least_late_rate_share * growth_rate(first, last);
  const bool rises_late = growth_rate(lows[lows.size() - 2], lows.back()) >= least_rate &&
                          (lows.back().gc == last.gc || growth_rate(lows.back(), last) >= least_rate);
  // A program that loads its data and then runs without a GC has stopped growing.
  const bool is_recent = end_ms - last.gc->start_ms <= 2 * span_ms;
  return span_ms >= least_growth_ms && rises_late && is_recent &&
         last.bytes - first.bytes >= std::max(least_growth_bytes, least_growth_share * first.bytes);
}

// The share of the generations from `youngest` up that survived the GCs that collected them.
std::optional<double> survival_from(const HeapSeries& series, size_t youngest) {
  GenerationHistory sum;
  for (const HeapAfterGc& point : series) {
    for (size_t generation = youngest; generation < clr::generation_count; ++generation) {
      if (point.gc->collects(generation)) sum += point.gc->history->generations[generation];
    }
  }
  return sum.objects_before > 0 ? std::optional(sum.survived / sum.objects_before) : std::nullopt;
}

HeapGrowth growth_over(const HeapSeries& series, bool survived_full_gc) {
  const HeapAfterGc& first = series.front();
  const HeapAfterGc& last = series.back();
  const double duration_ms = last.gc->start_ms - first.gc->start_ms;
  return {first.gc->process, first.bytes, last.bytes, duration_ms, series.size(), survived_full_gc};
}

std::optional<HeapGrowth> steady_growth(const HeapSeries& all, double end_ms) {
  HeapSeries full;
  std::copy_if(all.begin(), all.end(), std::back_inserter(full),
               [](const HeapAfterGc& point) { return point.gc->generation >= 2; });
  if (full.size() >= least_full_gcs && keeps_rising(full, end_ms)) return growth_over(full, true);

  // Between full GCs the old generation grows with garbage too, so the rise alone is not enough.
  if (all.size() < least_gcs_of_any_kind || !keeps_rising(all, end_ms)) return std::nullopt;
  if (!full.empty() && survival_from({full.back()}, 2).value_or(1) < least_old_survival) return std::nullopt;
  const bool has_late_full_gc = !full.empty() && full.back().gc->start_ms >= all[all.size() / 2].gc->start_ms;
  if (!has_late_full_gc && survival_from(all, 1).value_or(0) < least_gen1_survival) return std::nullopt;
  return growth_over(all, has_late_full_gc);
}

// The GCs up to where the program's load stopped. None if it goes on allocating to the end.
HeapSeries before_idle_time(const HeapSeries& series) {
  std::vector<double> allocated{0};  // from the first GC to each
  for (size_t index = 1; index < series.size(); ++index)
    allocated.push_back(allocated.back() + allocated_before(*series[index].gc, *series[index - 1].gc));
  const auto elapsed_ms = [&series](size_t index) {
    return series[index].gc->start_ms - series[0].gc->start_ms;
  };
  const size_t last = series.size() - 1;
  const double mean_rate = allocated[last] / std::max(elapsed_ms(last), 1.0);

  // The load stopped where the allocations were furthest ahead of their mean rate.
  const auto lead = [&](size_t index) { return allocated[index] - mean_rate * elapsed_ms(index); };
  size_t stop = 0;
  for (size_t index = 1; index < last; ++index) {
    if (lead(index) > lead(stop)) stop = index;
  }
  const double busy_rate = allocated[stop] / std::max(elapsed_ms(stop), 1.0);
  const double idle_ms = elapsed_ms(last) - elapsed_ms(stop);
  if (allocated[last] - allocated[stop] >= most_idle_rate_share * busy_rate * idle_ms) return {};
  return {series.begin(), series.begin() + static_cast<ptrdiff_t>(stop) + 1};
}

// A leak grows with the work that is done, so a heap that levels off only when the work stops still leaks.
std::optional<HeapGrowth> growth_of_process(const HeapSeries& all, double end_ms) {
  if (const std::optional<HeapGrowth> growth = steady_growth(all, end_ms)) return growth;
  std::optional<HeapGrowth> growth = steady_growth(before_idle_time(all), end_ms);
  if (!growth) return std::nullopt;
  const double kept_bytes = all.back().bytes - growth->from_bytes;
  if (kept_bytes < least_kept_while_idle * (growth->to_bytes - growth->from_bytes)) return std::nullopt;
  growth->stopped_with_load = true;
  return growth;
}

}  // namespace

std::optional<HeapGrowth> find_heap_growth(const std::vector<const Gc*>& gcs, double end_ms) {
  OrderedMap<ProcessId, HeapSeries> by_process;
  for (const Gc* gc : gcs) {
    if (const std::optional<double> bytes = object_bytes_after(*gc))
      by_process[gc->process].push_back({gc, *bytes});
  }
  std::optional<HeapGrowth> most;
  for (const auto& [process, series] : by_process) {
    const std::optional<HeapGrowth> growth = growth_of_process(series, end_ms);
    if (growth && (!most || growth->to_bytes - growth->from_bytes > most->to_bytes - most->from_bytes))
      most = growth;
  }
  return most;
}

}  // namespace pvanalyze
