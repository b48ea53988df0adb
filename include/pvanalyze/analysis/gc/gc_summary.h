// Totals over the GCs of one process that start in a window. Pointers are into the GcLog.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/gc/gc_log.h"

namespace pvanalyze {

// Percentiles are by nearest rank, so each is a pause that happened. A GC whose pause is unknown is only
// counted.
struct PauseStatistics {
  size_t count = 0;
  double total_ms = 0;
  double p50_ms = 0;
  double p90_ms = 0;
  double p99_ms = 0;
  double max_ms = 0;
};

PauseStatistics pause_statistics(std::span<const Gc* const> gcs);

// What was allocated between the histories of two GCs, which both must have one.
double allocated_before(const Gc& gc, const Gc& previous);

struct GcSummary {
  const ProcessGcs* log = nullptr;
  std::vector<const Gc*> gcs;
  std::array<size_t, 3> generation_counts{};
  PauseStatistics pauses;
  double window_ms = 0;  // clipped to the trace
  std::optional<double> allocated;
  bool allocated_is_from_histories = false;  // and so misses what came after the last GC
  std::optional<double> max_heap_size;
  std::optional<uint32_t> min_heap_count;
  std::optional<uint32_t> max_heap_count;
  std::optional<double> cpu_ms;  // only from KernelReadings, or another tool's file

  std::vector<const Gc*> of_generation(uint32_t generation) const;
  double pause_percent() const { return percent_of(pauses.total_ms, window_ms); }
};

inline constexpr PerGeneration<std::string_view> generation_names = {"gen0", "gen1", "gen2", "LOH", "POH"};

// "2", "1 - 2" or "n/a".
std::string heap_count_text(const GcSummary& summary);

// One for each process with a GC in the window, the longest paused first.
std::vector<GcSummary> summarize_gcs(const GcLog& log, const Window& window, double duration_ms);

}  // namespace pvanalyze
