#include <algorithm>

#include "pvanalyze/analysis/cpu/thread_readings.h"
#include "pvanalyze/analysis/gc/gc_subject.h"
#include "pvanalyze/analysis/gc/gc_summary.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/gcstats/details.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/report/rows.h"

namespace pvanalyze {
namespace {

Json gc_summary_json(const GcSummary& summary, const Process& process) {
  Json json = process_keys(process);
  json.update({{"totalGCs", summary.gcs.size()},
               {"totalAllocatedMB", or_null(to_mb(summary.allocated))},
               {"totalGcCpuMSec", or_null(summary.cpu_ms)},
               {"totalPauseTimeMSec", summary.pauses.total_ms},
               {"maxHeapSizeMB", or_null(to_mb(summary.max_heap_size))},
               {"pauseTimePercent", summary.pause_percent()},
               {"gen0Count", summary.generation_counts[0]},
               {"gen1Count", summary.generation_counts[1]},
               {"gen2Count", summary.generation_counts[2]},
               {"heapCount", or_null(summary.max_heap_count)},
               {"minHeapCount", or_null(summary.min_heap_count)}});
  return json;
}

void print_gc_summary(TextWriter& text, const GcSummary& summary, const Process& process) {
  text.heading(title_for("GC Stats", process));
  text.field("Total GCs", std::to_string(summary.gcs.size()));
  for (size_t generation = 0; generation < summary.generation_counts.size(); ++generation) {
    text.field(fmt::format("  Gen {}", generation), std::to_string(summary.generation_counts[generation]));
  }
  text.blank();
  text.field("Total Allocated", fixed(to_mb(summary.allocated), 2, " MB"));
  text.field("Max Heap Size", fixed(to_mb(summary.max_heap_size), 2, " MB"));
  text.field("Heap Count", heap_count_text(summary));
  text.blank();
  text.field("Total GC CPU Time", fixed(summary.cpu_ms, 1, " ms"));
  text.field("Total Pause Time", fixed(summary.pauses.total_ms, 1, " ms"));
  text.field("% Time in GC", fixed(summary.pause_percent(), 1, "%"));
  text.blank();
}

void print_gc_list(TextWriter& text, std::string_view title, const std::vector<const Gc*>& gcs,
                   bool with_process) {
  Columns<const Gc*> columns = gc_columns();
  if (with_process)
    columns.add({"", "PID", cell::plain, [](const Gc* gc) { return number_of(gc->process); }, 7});
  text.heading(title);
  columns.print(text, gcs, {.gap = 1, .rule = 100});
  double total_ms = 0;
  for (const Gc* const gc : gcs) total_ms += round_to(gc->pause_ms(), 3);
  text.blank();
  text.line("Total: {} GCs, {:.1f} ms pause time", gcs.size(), total_ms);
}

class GcStatsCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "gcstats",
            .summary = "Garbage collections: counts, pauses and heap sizes",
            .description = "A GC belongs to the window in which it starts. A MB is 1,000,000 bytes.",
            .examples = {"gcstats trace.nettrace", "gcstats trace.nettrace --longest 5",
                         "gcstats trace.nettrace --details --from 0.2s --to 0.5s --format json"},
            .topic = &topics::gc,
            .tables = {"gcs", "collections", "generations", "heaps", "gen2Causes"}};
  }

  void declare(Options& options) override {
    options.flag("--timeline", timeline_, "List each GC, in time order");
    options.count("--longest", longest_, "List the N longest pauses; 0 lists all");
    options.flag("--details", details_,
                 "Add pause percentiles, each generation and heap, and why each gen2 happened");
  }

  Outcome run(Session& session) override {
    const std::string& table = session.settings().table;
    const bool is_detail_table = !table.empty() && table != "gcs";
    details_ = details_ || is_detail_table;
    Dispatcher events(session.window());
    const GcLog log(events);
    const ProcessTable processes(events);
    const KernelReadings readings(events);
    const double duration_ms = session.trace().read(events).duration_ms;
    std::vector<GcSummary> summaries = summarize_gcs(log, session.window(), duration_ms);
    for (GcSummary& summary : summaries) {
      if (!summary.cpu_ms) summary.cpu_ms = readings.gc_cpu_ms(summary.log->process);
    }
    // Of the tables of details, a single GC has only its generations.
    if ((timeline_ || longest_) && (!is_detail_table || table == "generations")) {
      list(session, log.starting_in_window(), processes);
      if (details_ && session.format() == Format::text) add_details(session, summaries, processes);
    } else {
      sum_up(session, summaries, processes);
    }
    return Outcome::empty_if(summaries.empty(), topics::gc);
  }

 private:
  void list(Session& session, std::vector<const Gc*> gcs, const ProcessTable& processes) const {
    const bool has_several_processes = std::any_of(
        gcs.begin(), gcs.end(), [&gcs](const Gc* gc) { return gc->process != gcs.front()->process; });
    if (longest_) {
      rank_by(gcs, [](const Gc* gc) { return round_to(gc->pause_ms(), 3); });
      keep_top(gcs, *longest_);
    }
    if (session.format() != Format::text) {
      TableHeaders headers = single_gc_detail_headers();
      headers["gcs"] = keys_of(gc_json({}, {}));
      return session.print_array(
          gcs,
          [&](const Gc* gc) {
            Json row = gc_json(*gc, processes[gc->process]);
            if (details_) row.update(gc_detail_keys(*gc));
            return row;
          },
          headers);
    }
    if (gcs.empty()) return;
    TextWriter text = session.text();
    const size_t asked = longest_ > 0U ? *longest_ : gcs.size();
    print_gc_list(text, longest_ ? fmt::format("Top {} Longest GC Pauses", asked) : "GC Timeline", gcs,
                  has_several_processes);
  }

  static void add_details(Session& session, const std::vector<GcSummary>& summaries,
                          const ProcessTable& processes) {
    TextWriter text = session.text();
    for (const GcSummary& summary : summaries) {
      text.blank();
      print_gc_details(text, summary, processes[summary.log->process]);
    }
  }

  void sum_up(Session& session, const std::vector<GcSummary>& summaries,
              const ProcessTable& processes) const {
    for (const GcSummary& summary : summaries) {
      if (!summary.allocated_is_from_histories) continue;
      session.messages().note(
          "the allocated total is an estimate from the GCs' heap sizes; it misses what came after the last "
          "GC");
    }
    if (session.format() != Format::text) {
      TableHeaders headers = gc_summary_detail_headers();
      headers["gcs"] = keys_of(gc_summary_json({}, {}));
      return session.print_array(
          summaries,
          [&](const GcSummary& summary) {
            Json json = gc_summary_json(summary, processes[summary.log->process]);
            if (details_) json.update(gc_detail_keys(summary));
            return json;
          },
          headers);
    }
    TextWriter text = session.text();
    for (const GcSummary& summary : summaries) {
      const Process process = processes[summary.log->process];
      print_gc_summary(text, summary, process);
      if (details_) print_gc_details(text, summary, process);
    }
  }

  bool timeline_ = false;
  std::optional<size_t> longest_;
  bool details_ = false;
};

}  // namespace

std::unique_ptr<Command> make_gcstats() {
  return std::make_unique<GcStatsCommand>();
}

}  // namespace pvanalyze
