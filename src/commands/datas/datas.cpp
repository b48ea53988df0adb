#include "json.h"
#include "pvanalyze/analysis/gc/gc_subject.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/report/rows.h"
#include "pvanalyze/report/table.h"

namespace pvanalyze {
namespace {

template <class Integer>
std::string integer_text(const std::optional<Integer>& value) {
  return value ? std::to_string(*value) : std::string(not_available);
}

std::string mb_text(std::optional<uint64_t> bytes, int decimals) {
  return bytes ? fixed(static_cast<double>(*bytes) / bytes_per_mb, decimals, "M")
               : std::string(not_available);
}

void print_datas_overview(TextWriter& text, const DatasLog& log) {
  const std::optional<DatasOverview> overview = overview_of(log);
  if (!overview) return;
  // The values of the JSON, rounded once more.
  const auto shown = [](std::optional<double> value) {
    return value ? std::optional(round_to(*value, 3)) : value;
  };
  text.field("Tuning Events", std::to_string(log.tunings.size()));
  text.field("Sample Events", std::to_string(log.samples.size()));
  text.field("Gen2 Tuning Events", std::to_string(log.gen2_tunings.size()));
  text.field("Heap Count Range", overview->min_heap_count ? fmt::format("{} - {}", *overview->min_heap_count,
                                                                        *overview->max_heap_count)
                                                          : std::string(not_available));
  text.field("Heap Count Changes", std::to_string(overview->heap_count_changes));
  text.field("Mean TCP", fixed(shown(overview->mean_tcp), 2, "%"));
  text.field("Max TCP", fixed(shown(overview->max_tcp), 2, "%"));
  text.field("Mean Gen0 Budget", fixed(shown(to_mb(overview->mean_gen0_budget)), 3, " MB/heap"));
  text.field("Mean SOH Stable", fixed(shown(to_mb(overview->mean_soh_stable_size)), 2, " MB"));
  text.blank();
}

// Prints the title, or that there are no rows. Returns `has_rows`.
bool begin_datas_table(TextWriter& text, bool has_rows, std::string_view title, std::string_view when_empty) {
  text.line("  {}", has_rows ? fmt::format("--- {} ---", title) : std::string(when_empty));
  text.blank();
  return has_rows;
}

// This table and the next two have the original's layouts.
void print_tunings(TextWriter& text, const std::vector<TuningEvent>& tunings, bool changes_only) {
  if (!begin_datas_table(text, !tunings.empty(),
                         changes_only ? "Heap Count Changes" : "Heap Count Tuning Timeline",
                         "No heap count changes found.")) {
    return;
  }
  Table table(text,
              {{"GC#", 8},
               {"Heaps", 6},
               {"TCP%", 8},
               {"Consider", 10},
               {"Slope", 8},
               {"Since Chg", 10},
               {"Decision", 10},
               {"Reason", 8},
               {"SOH Stable", 12}},
              {.gap = 1, .indent = 2, .rule = 90});
  for (const TuningEvent& tuning : tunings) {
    table.row({std::to_string(tuning.gc_index), std::to_string(tuning.new_heap_count),
               fixed(tuning.median_tcp, 2, "%"), fixed(tuning.tcp_to_consider, 2, "%"),
               fixed(tuning.recorded_tcp_slope, 3), integer_text(tuning.gcs_since_change),
               integer_text(tuning.decision), integer_text(tuning.adjustment_reasons),
               mb_text(tuning.soh_stable_size, 2)});
  }
  text.blank();
}

void print_samples(TextWriter& text, const std::vector<SampleEvent>& samples, bool changes_only) {
  if (!begin_datas_table(text, !samples.empty(),
                         changes_only ? "Samples Near Heap Count Changes" : "DATAS Samples",
                         "No DATAS samples near heap count changes found.")) {
    return;
  }
  const Table titles(text,
                     {{"GC#", 8},
                      {"Elapsed ms", 11},
                      {"Pause ms", 10},
                      {"TCP%", 8},
                      {"SOH MSL us", 11},
                      {"UOH MSL us", 11},
                      {"Budget/Heap", 12},
                      {"SOH Stable", 12}},
                     {.gap = 1, .indent = 2, .rule = 96});
  // In the original, two of these cells are narrower than their titles.
  for (const SampleEvent& sample : samples) {
    text.line("  {:8} {:10.1f} {:9.2f} {:7.2f}% {:>11} {:>11} {:>12} {:>12}", sample.gc_index,
              static_cast<double>(sample.elapsed_us) / 1000, static_cast<double>(sample.pause_us) / 1000,
              sample.tcp, integer_text(sample.soh_lock_wait_us), integer_text(sample.uoh_lock_wait_us),
              mb_text(sample.gen0_budget, 3), mb_text(sample.soh_stable_size, 2));
  }
  text.blank();
}

void print_gen2_tunings(TextWriter& text, const std::vector<Gen2TuningEvent>& tunings, bool changes_only) {
  if (!begin_datas_table(text, !tunings.empty(),
                         changes_only ? "Gen2 Tuning at Heap Count Changes" : "Gen2 Full GC Tuning",
                         "No gen2 tuning events with heap count changes found.")) {
    return;
  }
  Table table(text,
              {{"GC#", 8},
               {"Heaps", 6},
               {"Gen2 TCP%", 10},
               {"Since Chg", 10},
               {"S0 Age", 7},
               {"S0 GC%", 8},
               {"S1 Age", 7},
               {"S1 GC%", 8},
               {"S2 Age", 7},
               {"S2 GC%", 8}},
              {.gap = 1, .indent = 2, .rule = 92});
  for (const Gen2TuningEvent& tuning : tunings) {
    std::vector<std::string> cells{std::to_string(tuning.gc_index), std::to_string(tuning.new_heap_count),
                                   fixed(tuning.median_tcp, 2, "%"),
                                   std::to_string(tuning.gen2s_since_change)};
    for (size_t i = 0; i < tuning.ages.size(); ++i) {
      cells.push_back(std::to_string(tuning.ages[i]));
      cells.push_back(fixed(tuning.percents[i], 2, "%"));
    }
    table.row(cells);
  }
  text.blank();
}

std::string decision_sentence(const TuningEvent& tuning) {
  const std::optional<std::string> decision = decision_in_words(tuning);
  if (!decision) return "this runtime gives no reason";
  if (tuning.decision != 0) return "no change: " + *decision;
  return fmt::format("{}: changed {} ({})", *decision, adjustment_in_words(tuning).value_or("nothing"),
                     reasons_in_words(tuning).value_or("no reason"));
}

// Tunings that follow each other and say the same.
struct DecisionRun {
  const TuningEvent* first;
  std::string sentence;
  size_t count = 0;
};

std::vector<DecisionRun> decision_runs(const std::vector<TuningEvent>& tunings) {
  std::vector<DecisionRun> runs;
  for (const TuningEvent& tuning : tunings) {
    const std::string sentence = decision_sentence(tuning);
    if (runs.empty() || runs.back().sentence != sentence ||
        runs.back().first->new_heap_count != tuning.new_heap_count)
      runs.push_back({&tuning, sentence});
    ++runs.back().count;
  }
  return runs;
}

void print_decisions(TextWriter& text, const std::vector<TuningEvent>& tunings) {
  if (tunings.empty()) return;
  const Columns<DecisionRun> columns{
      {"", "From GC#", cell::plain, [](const DecisionRun& run) { return run.first->gc_index; }, 8},
      {"", "Time (ms)", cell::decimal(3, 3),
       [](const DecisionRun& run) { return run.first->time_ms_rounded_down(); }, 12},
      {"", "Heaps", cell::plain, [](const DecisionRun& run) { return run.first->new_heap_count; }, 6},
      {"", "Times", cell::plain, &DecisionRun::count, 6},
      {"", "Decision", cell::text, &DecisionRun::sentence}};
  begin_datas_table(text, true, "Decisions in Words", "");
  columns.print(text, decision_runs(tunings), {.indent = 2});
  text.blank();
}

class DatasCommand final : public Command {
 public:
  Definition definition() const override {
    return {
        .name = "datas",
        .summary = "How server GC adapted its number of heaps (DATAS)",
        .description =
            "TCP, the throughput cost percentage, is the share of time that the GC takes; DATAS aims at 2%. "
            "MSL is the time waited for the allocation locks. JSON has all three lists, whatever the flags.",
        .examples = {"datas trace.nettrace --changes-only", "datas trace.nettrace --samples --changes-only"},
        .topic = &topics::datas,
        .tables = {"tuningEvents", "sampleEvents", "fullGCTuningEvents"}};
  }

  void declare(Options& options) override {
    options.flag("--tuning", tuning_, "Show the decisions on the heap count; this is the default view");
    options.flag("--samples", samples_, "Show the sample taken at each GC");
    options.flag("--gen2", gen2_, "Show the decisions made at full GCs");
    options.flag("--changes-only", changes_only_,
                 "Keep only changes of the heap count, and samples within 3 GCs of one");
  }

  Outcome run(Session& session) override {
    Dispatcher events(session.window());
    const DatasAnalyzer datas(events);
    const ProcessTable processes(events);
    session.trace().read(events);
    const std::vector<DatasLog> logs = datas.logs();

    if (session.format() != Format::text) {
      if (!tuning_ && (samples_ || gen2_))
        session.prefer_table(samples_ ? "sampleEvents" : "fullGCTuningEvents");
      session.print_array(
          logs,
          [&](const DatasLog& log) {
            Json json = process_keys(processes[log.process]);
            json.update(
                datas_keys(changes_only_ ? log.changes_only() : log, log, session.trace().header().clock));
            return json;
          },
          datas_headers(session.trace().header().clock));
    } else {
      for (const DatasLog& log : logs) print(session.text(), log, processes[log.process]);
    }
    return Outcome::empty_if(logs.empty(), topics::datas);
  }

 private:
  void print(TextWriter text, const DatasLog& whole_log, const Process& process) const {
    text.heading(title_for("DATAS Stats", process));
    print_datas_overview(text, whole_log);
    const DatasLog log = changes_only_ ? whole_log.changes_only() : whole_log;
    const bool shows_tunings = tuning_ || (!samples_ && !gen2_);
    if (shows_tunings) print_tunings(text, log.tunings, changes_only_);
    if (samples_) print_samples(text, log.samples, changes_only_);
    if (gen2_) print_gen2_tunings(text, log.gen2_tunings, changes_only_);
    if (shows_tunings) print_decisions(text, log.tunings);
  }

  bool tuning_ = false;
  bool samples_ = false;
  bool gen2_ = false;
  bool changes_only_ = false;
};

}  // namespace

std::unique_ptr<Command> make_datas() {
  return std::make_unique<DatasCommand>();
}

}  // namespace pvanalyze
