#include "pvanalyze/commands/gcstats/details.h"

#include "pvanalyze/analysis/gc/gc_details.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/report/rows.h"

namespace pvanalyze {
namespace {

constexpr uint32_t condemnable_generations = 3;
constexpr CellUnit two_decimals = cell::decimal(2, 2);

// A generation or a heap.
struct Space {
  std::string name;
  Occupancy occupancy;
  const HeapHistory* heap = nullptr;
};

std::vector<Space> generation_spaces(const GcSummary& summary) {
  std::vector<Space> spaces;
  for (size_t index = 0; index < generation_names.size(); ++index) {
    if (const auto occupancy = occupancy_of(summary, index))
      spaces.push_back({std::string(generation_names[index]), *occupancy});
  }
  return spaces;
}

std::vector<Space> heap_spaces(const GcSummary& summary) {
  std::vector<Space> spaces;
  for (const HeapHistory& heap : summary.log->heaps) spaces.push_back({"", occupancy_of(heap), &heap});
  return spaces;
}

std::optional<double> mb_per_second(const GcSummary& summary) {
  if (!summary.allocated || summary.window_ms <= 0) return std::nullopt;
  return *summary.allocated / bytes_per_mb / (summary.window_ms / 1000);
}

std::optional<double> if_any(const PauseStatistics& pauses, double value_ms) {
  return pauses.count > 0 ? std::optional(value_ms) : std::nullopt;
}

Json pauses_json(const PauseStatistics& pauses) {
  return {{"totalMs", rounded(pauses.total_ms, 3)},
          {"p50Ms", rounded(if_any(pauses, pauses.p50_ms), 3)},
          {"p90Ms", rounded(if_any(pauses, pauses.p90_ms), 3)},
          {"p99Ms", rounded(if_any(pauses, pauses.p99_ms), 3)},
          {"maxMs", rounded(if_any(pauses, pauses.max_ms), 3)}};
}

struct Collected {
  uint32_t generation = 0;
  GenerationRollup rollup;
};

std::vector<Collected> collected_generations(const GcSummary& summary) {
  std::vector<Collected> rows;
  for (uint32_t generation = 0; generation < condemnable_generations; ++generation)
    rows.push_back({generation, rollup_of(summary, generation)});
  return rows;
}

Columns<Collected> collected_columns() {
  const auto pause = [](double PauseStatistics::*statistic) {
    return
        [statistic](const Collected& row) { return if_any(row.rollup.pauses, row.rollup.pauses.*statistic); };
  };
  return {{"generation", "", cell::plain, &Collected::generation},
          {"", "Collected", cell::text,
           [](const Collected& row) { return generation_names.at(row.generation); }, 9},
          {"count", "GCs", cell::plain, [](const Collected& row) { return row.rollup.pauses.count; }, 6},
          {"backgroundCount", "Background", cell::plain,
           [](const Collected& row) { return row.rollup.background_count; }, 10},
          {"inducedCount", "Induced", cell::plain,
           [](const Collected& row) { return row.rollup.induced_count; }, 7},
          {"pauses", "", cell::plain, [](const Collected& row) { return pauses_json(row.rollup.pauses); }},
          {"", "Pause ms", cell::ms, [](const Collected& row) { return row.rollup.pauses.total_ms; }, 9},
          {"", "p50 ms", cell::short_ms, pause(&PauseStatistics::p50_ms), 7},
          {"", "Max ms", cell::short_ms, pause(&PauseStatistics::max_ms), 7},
          {"promotedMB", "Promoted MB", two_decimals,
           [](const Collected& row) { return to_mb(row.rollup.promoted); }, 11}};
}

// The columns that generations and heaps both have, after those that say what a row is.
Columns<Space> with_occupancy(Columns<Space> columns) {
  columns.add({{"lastSizeMB", "Last MB", two_decimals,
                [](const Space& row) { return to_mb(row.occupancy.last_size); }, 10},
               {"maxSizeMB", "Max MB", two_decimals,
                [](const Space& row) { return to_mb(row.occupancy.max_size); }, 10},
               {"survivalPercent", "Survival", cell::percent,
                [](const Space& row) { return row.occupancy.survival_percent; }, 9},
               {"fragmentationPercent", "Fragmentation", cell::percent,
                [](const Space& row) { return row.occupancy.fragmentation_percent; }, 14}});
  return columns;
}

Columns<Space> generation_columns() {
  return with_occupancy({{"name", "Generation", cell::text, &Space::name, 10}});
}

Columns<Space> gc_heap_columns() {
  return with_occupancy({{"heap", "Heap", cell::text, [](const Space& row) { return row.heap->index; }, 10},
                         {"gcCount", "", cell::count, [](const Space& row) { return row.heap->gc_count; }}});
}

Columns<const Gc*> gen2_columns() {
  return {{"gcNumber", "Gen2 #", cell::plain, &Gc::number, 6},
          {"type", "", cell::text, [](const Gc* gc) { return type_name(*gc); }},
          {"reason", "", cell::text, [](const Gc* gc) { return reason_name(*gc); }},
          {"startTimeMs", "Start ms", cell::ms, &Gc::start_ms, 10},
          {"pauseDurationMs", "Pause ms", cell::short_ms, &Gc::known_pause_ms, 9},
          {"", "Kind", cell::text, [](const Gc* gc) { return kind_name(*gc); }, 10},
          {"cause", "", cell::text, [](const Gc* gc) { return cause_of(*gc).code; }},
          {"explanation", "Why", cell::text, [](const Gc* gc) { return cause_of(*gc).explanation; }}};
}

// One generation in one GC.
struct GenerationInGc {
  std::string_view name;
  const GenerationHistory* history;
  bool is_collected;
};

std::vector<GenerationInGc> generations_in(const Gc& gc) {
  std::vector<GenerationInGc> rows;
  for (size_t index = 0; gc.history && index < gc.history->generation_count; ++index)
    rows.push_back({generation_names[index], &gc.history->generations[index], gc.collects(index)});
  return rows;
}

const Columns<GenerationInGc>& generation_in_gc_columns() {
  using Row = GenerationInGc;
  static const Columns<Row> columns{
      {"name", "", cell::text, &Row::name},
      {"sizeBeforeMB", "", two_decimals, [](const Row& row) { return to_mb(row.history->size_before); }},
      {"sizeAfterMB", "", two_decimals, [](const Row& row) { return to_mb(row.history->size_after); }},
      {"survivedMB", "", two_decimals,
       [](const Row& row) { return row.is_collected ? to_mb(row.history->survived) : std::nullopt; }},
      {"freeAfterMB", "", two_decimals,
       [](const Row& row) { return to_mb(row.history->size_after - row.history->objects_after); }}};
  return columns;
}

Json cause_keys(const Gc& gc) {
  if (gc.generation != 2) return {{"cause", nullptr}, {"explanation", nullptr}};
  const Gen2Cause cause = cause_of(gc);
  return {{"cause", cause.code}, {"explanation", cause.explanation}};
}

template <class Row>
void print_detail_table(TextWriter& text, const Columns<Row>& columns, const std::vector<Row>& rows) {
  if (rows.empty()) return;
  columns.print(text, rows, {.gap = 1, .indent = 2});
  text.blank();
}

void print_cause_counts(TextWriter& text, const std::vector<const Gc*>& gcs) {
  using CauseCount = std::pair<std::string, uint64_t>;
  OrderedMap<std::string, uint64_t> counts;
  for (const Gc* const gc : gcs) ++counts[cause_of(*gc).explanation];
  std::vector<CauseCount> rows(counts.begin(), counts.end());
  rank_by(rows, &CauseCount::second);
  const Columns<CauseCount> columns{{"", "Gen2s", cell::count, &CauseCount::second, 6},
                                    {"", "Why", cell::text, &CauseCount::first}};
  columns.print(text, rows, {.indent = 2});
  text.blank();
}

void print_gen2s(TextWriter& text, std::vector<const Gc*> gcs) {
  constexpr size_t most_listed = 20;
  if (gcs.empty()) return;
  if (gcs.size() > most_listed) print_cause_counts(text, gcs);
  if (gcs.size() > most_listed && !text.is_wide()) {
    text.line("  The {} longest of {}; --wide lists them all:", most_listed, counted(gcs.size(), "gen2 GC"));
    rank_by(gcs, &Gc::pause_ms);
    keep_top(gcs, most_listed);
  }
  gen2_columns().print(text, gcs, {.indent = 2});
  text.blank();
}

}  // namespace

Json gc_detail_keys(const GcSummary& summary) {
  return {{"pauses", pauses_json(summary.pauses)},
          {"allocationRateMBPerSec", rounded(mb_per_second(summary), 2)},
          {"collections", collected_columns().array(collected_generations(summary))},
          {"generations", generation_columns().array(generation_spaces(summary))},
          {"heaps", gc_heap_columns().array(heap_spaces(summary))},
          {"gen2Causes", gen2_columns().array(summary.of_generation(2))}};
}

TableHeaders gc_summary_detail_headers() {
  return {{"collections", nested_keys({"processId"}, collected_columns().keys())},
          {"generations", nested_keys({"processId"}, generation_columns().keys())},
          {"heaps", nested_keys({"processId"}, gc_heap_columns().keys())},
          {"gen2Causes", nested_keys({"processId"}, gen2_columns().keys())}};
}

Json gc_detail_keys(const Gc& gc) {
  Json keys = cause_keys(gc);
  keys["generations"] = generation_in_gc_columns().array(generations_in(gc));
  return keys;
}

TableHeaders single_gc_detail_headers() {
  return {{"generations", nested_keys({"processId", "gcNumber"}, generation_in_gc_columns().keys())}};
}

void print_gc_details(TextWriter& text, const GcSummary& summary, const Process& process) {
  text.heading(title_for("GC Details", process));
  text.field("Pause p50", fixed(summary.pauses.p50_ms, 2, " ms"));
  text.field("Pause p90", fixed(summary.pauses.p90_ms, 2, " ms"));
  text.field("Pause p99", fixed(summary.pauses.p99_ms, 2, " ms"));
  text.field("Pause Max", fixed(summary.pauses.max_ms, 2, " ms"));
  text.field("Allocation Rate", fixed(mb_per_second(summary), 1, " MB/s"));
  text.blank();
  print_detail_table(text, collected_columns(), collected_generations(summary));
  print_detail_table(text, generation_columns(), generation_spaces(summary));
  print_detail_table(text, gc_heap_columns(), heap_spaces(summary));
  print_gen2s(text, summary.of_generation(2));
}

}  // namespace pvanalyze
