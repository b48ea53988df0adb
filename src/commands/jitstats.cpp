#include "pvanalyze/analysis/jit/jit.h"
#include "pvanalyze/analysis/jit/jit_subject.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/report/rows.h"

namespace pvanalyze {
namespace {

Json jit_json(const JitLog& log, const Process& process) {
  Json json = process_keys(process);
  json.update({{"totalMethodsJitted", log.totals.count},
               {"totalJitCpuTimeMSec", log.totals.time_ms},
               {"totalILSize", log.totals.il_size},
               {"totalNativeSize", log.totals.native_size},
               {"foregroundCount", log.totals.count - log.totals.background_count},
               {"backgroundCount", log.totals.background_count},
               {"inliningSuccesses", log.inlining_successes},
               {"inliningFailures", log.inlining_failures}});
  return json;
}

Columns<JitRow> jit_columns(std::string_view grouping) {
  return {{"name", fmt::format("Slowest, by {}", grouping), cell::method, &JitRow::name},
          {"count", "", cell::count, [](const JitRow& row) { return row.totals.count; }},
          {"totalMs", "Total ms", cell::short_ms, [](const JitRow& row) { return row.totals.time_ms; }, 9},
          {"maxMs", "Max ms", cell::short_ms, [](const JitRow& row) { return row.totals.max_ms; }, 8},
          {"", "Count", cell::count, [](const JitRow& row) { return row.totals.count; }, 6},
          {"ilSize", "IL bytes", cell::count, [](const JitRow& row) { return row.totals.il_size; }, 9},
          {"nativeSize", "", cell::count, [](const JitRow& row) { return row.totals.native_size; }}};
}

void print_jit_totals(TextWriter& text, const JitLog& log, const Process& process) {
  const JitTotals& totals = log.totals;
  const double ratio =
      totals.il_size > 0 ? static_cast<double>(totals.native_size) / static_cast<double>(totals.il_size) : 0;
  text.heading(title_for("JIT Stats", process));
  text.field("Methods JIT'd", std::to_string(totals.count));
  text.field("  Foreground", std::to_string(totals.count - totals.background_count));
  text.field("  Background", std::to_string(totals.background_count));
  text.blank();
  text.field("Total JIT CPU Time", fixed(totals.time_ms, 1, " ms"));
  text.field("Total IL Size", grouped(totals.il_size) + " bytes");
  text.field("Total Native Size", grouped(totals.native_size) + " bytes");
  text.field("IL to Native Ratio", fixed(ratio, 2, "x"));
  text.blank();
  text.field("Inlining Successes", std::to_string(log.inlining_successes));
  text.field("Inlining Failures", std::to_string(log.inlining_failures));
  text.blank();
  text.line("The JIT's \"CPU Time\" is elapsed time, which includes any wait for a core or a lock.");
  text.blank();
}

class JitStatsCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "jitstats",
            .summary = "What the JIT compiled, and how long that took",
            .description =
                "Gives totals for each process. --top or --group-by adds a table of what took longest, by "
                "default of 20 rows. Each tier of a method counts again. The time is elapsed time.",
            .examples = {"jitstats trace.nettrace", "jitstats trace.nettrace --top 10 --group-by module"},
            .topic = &topics::jit,
            .tables = {"processes", "top"}};
  }

  void declare(Options& options) override {
    options.count("--top", top_, "Show the N rows that took longest to compile; 0 shows all");
    Option& group_by = options.choice("--group-by", grouping_, groupings_, "What a row is");
    group_by.set = [this, choose = group_by.set](const std::string& text) {
      choose(text);
      top_ = top_.value_or(20);
    };
  }

  Outcome run(Session& session) override {
    if (session.settings().table == "top") top_ = top_.value_or(20);
    if (top_) session.prefer_table("top");
    Dispatcher events(session.window());
    const JitAnalyzer jit(events);
    const ProcessTable processes(events);
    session.trace().read(events);
    const std::vector<const JitLog*> logs = jit.logs();
    for (const JitLog* const log : logs) {
      if (log->totals.untimed_count == 0) continue;
      session.messages().note(
          fmt::format("the trace lacks the start of {}, whose time and IL size count as 0; starts are "
                      "recorded at level 5",
                      counted(log->totals.untimed_count, "compilation")));
    }

    const Columns<JitRow> columns = jit_columns(name_in(groupings_, grouping_));
    if (session.format() != Format::text) {
      session.print_array(
          logs,
          [&](const JitLog* log) {
            Json json = jit_json(*log, processes[log->process]);
            if (top_)
              json.update(
                  {{"groupBy", name_in(groupings_, grouping_)}, {"top", columns.array(slowest(jit, *log))}});
            return json;
          },
          {{"processes", keys_of(jit_json({}, {}))}, {"top", nested_keys({"processId"}, columns.keys())}});
    } else {
      TextWriter text = session.text();
      for (const JitLog* const log : logs) {
        print_jit_totals(text, *log, processes[log->process]);
        if (!top_) continue;
        columns.print(text, slowest(jit, *log), {.indent = 2});
        text.blank();
      }
    }
    return Outcome::empty_if(logs.empty(), topics::jit);
  }

 private:
  std::vector<JitRow> slowest(const JitAnalyzer& jit, const JitLog& log) const {
    std::vector<JitRow> rows = jit.rank(log, grouping_);
    keep_top(rows, top_.value_or(0));
    return rows;
  }

  const Choices<JitGrouping> groupings_{
      {"method", JitGrouping::method}, {"module", JitGrouping::module}, {"tier", JitGrouping::tier}};
  std::optional<size_t> top_;
  JitGrouping grouping_ = JitGrouping::method;
};

}  // namespace

std::unique_ptr<Command> make_jitstats() {
  return std::make_unique<JitStatsCommand>();
}

}  // namespace pvanalyze
