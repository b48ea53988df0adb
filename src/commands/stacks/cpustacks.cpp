#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "exports.h"
#include "pvanalyze/analysis/cpu/cpu_subject.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/commands/stacks/stack_query.h"
#include "pvanalyze/profile/top_list.h"
#include "pvanalyze/report/columns.h"
#include "pvanalyze/report/name_column.h"

namespace pvanalyze {
namespace {

// `sampleBuckets` and `bucketCount` are the original's, and are always empty there too.
Columns<TopRow> top_columns(const Stacks& stacks, const std::string& noun,
                            Ranking ranking = Ranking::exclusive) {
  const bool is_inclusive = ranking == Ranking::inclusive;
  const CellUnit amount_unit = cell::decimal(stacks.is_time() ? 2 : 0, 0);
  const auto amount = [](Weight TopRow::*weight) {
    return [weight](const TopRow& row) { return (row.*weight).amount; };
  };
  const auto with_unit = [&stacks](Weight TopRow::*weight) {
    return [&stacks, weight](const TopRow& row) {
      return amount_text((row.*weight).amount, stacks.profile.unit());
    };
  };
  const auto percent = [&stacks](Weight TopRow::*weight) {
    return [&stacks, weight](const TopRow& row) { return stacks.percent(row.*weight); };
  };

  Columns<TopRow> columns{{"name", noun, cell::method, &TopRow::name},
                          {"", "Exclusive", cell::plain, with_unit(&TopRow::exclusive), 12},
                          {"", "Inclusive", cell::plain, with_unit(&TopRow::inclusive), 12}};
  if (stacks.is_time()) {
    columns.add({{"exclusiveMs", "", amount_unit, amount(&TopRow::exclusive)},
                 {"inclusiveMs", "", amount_unit, amount(&TopRow::inclusive)}});
  }
  columns.add(
      {{"exclusivePercent", is_inclusive ? "" : "%", cell::percent, percent(&TopRow::exclusive), 6},
       {"sampleBuckets", "", cell::plain, [](const TopRow& /*row*/) { return nullptr; }},
       {"exclusive", "", amount_unit, amount(&TopRow::exclusive)},
       {"inclusive", "", amount_unit, amount(&TopRow::inclusive)},
       {"exclusiveSamples", "", cell::count, [](const TopRow& row) { return row.exclusive.samples; }},
       {"inclusiveSamples", "", cell::count, [](const TopRow& row) { return row.inclusive.samples; }},
       {"inclusivePercent", is_inclusive ? "Inc %" : "", cell::percent, percent(&TopRow::inclusive), 6}});
  if (!stacks.thread_frames.empty()) {
    const auto thread = [&stacks](const TopRow& row) { return stacks.thread_frames.at(row.root); };
    columns.add({"threadId", "TID", cell::plain, thread, 7});
  }
  return columns;
}

bool has_top_lines(const std::vector<TopRow>& rows) {
  return std::any_of(rows.begin(), rows.end(), [](const TopRow& row) { return row.top_line.has_value(); });
}

void add_line_keys(Columns<TopRow>& columns, std::initializer_list<const char*> keys) {
  for (const char* const key : keys) {
    columns.add({key, "", cell::plain, [key](const TopRow& row) -> Json {
                   return line_keys(row.top_line ? row.name.at(row.top_line) : row.name)[key];
                 }});
  }
}

ResultDocument top_document(const Stacks& stacks, const std::vector<TopRow>& rows,
                            std::string_view grouping) {
  ResultDocument result;
  result.add("totalSamples", stacks.profile.total().samples);
  if (stacks.is_time()) result.add("totalCpuTimeMs", amount_json(stacks, stacks.profile.total()));
  result.add("groupedBy", grouping);
  Columns<TopRow> columns = top_columns(stacks, "");
  const bool has_lines = grouping == "line" || has_top_lines(rows);
  if (has_lines) add_line_keys(columns, {"file", "line"});
  if (has_top_lines(rows)) {
    columns.add({"linePercent", "", cell::percent, [](const TopRow& row) {
                   return row.top_line ? std::optional(row.top_line_percent) : std::nullopt;
                 }});
  }
  if (has_lines) add_line_keys(columns, {"otherLine"});
  result.add_table("items", columns, rows);
  result.add("traceDurationMs", rounded(stacks.trace_duration_ms, 2));
  result.add("bucketCount", 0);
  result.add_all(result_keys(stacks));
  return result;
}

void print_top(TextWriter text, const Stacks& stacks, const std::vector<TopRow>& rows,
               const std::string& noun, Ranking ranking) {
  const Unit unit = stacks.profile.unit();
  text.heading(fmt::format("{} Stacks Analysis", stacks.source.title));
  text.line("Total Samples: {}", grouped(stacks.profile.total().samples));
  text.line("Total {}: {}", stacks.source.measure, amount_text(stacks.profile.total().amount, unit));
  text.blank();
  text.line("Top {} {}s by {} {}:", rows.size(), noun,
            ranking == Ranking::inclusive ? "Inclusive" : "Exclusive", stacks.source.measure);
  Columns<TopRow> columns = top_columns(stacks, noun, ranking);
  if (has_top_lines(rows)) {
    columns.add({"", "Top line", cell::text, [](const TopRow& row) {
                   return row.top_line
                              ? fmt::format("{} ({:.0f}%)", row.top_line->text(), row.top_line_percent)
                              : "";
                 }});
  }
  columns.print(text, rows, {.rule_above = true});
  print_cpu_footer(text, stacks);
}

void explain_missing_lines(Messages& messages, const Stacks& stacks) {
  if (!stacks.has_lines) {
    messages.hint(
        "the trace stores no lines, so these rows are methods; give --symbols DIR, the folder with the "
        "program's PDBs");
  } else if (stacks.has_stopping_places) {
    messages.note(
        "the runtime's sampler stops a thread only at certain places, so a method's own time has no line; "
        "its calls have");
  }
}

std::vector<Format> cpustacks_formats() {
  std::vector<Format> formats{Format::text, Format::json};
  for (const StackExport& row : stack_exports()) formats.push_back(row.format);
  return formats;
}

class CpuStacksCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "cpustacks",
            .summary = "The methods that run, allocate, throw or wait most; flame graphs",
            .description =
                "Exclusive is what a method took itself, and inclusive adds all that it called. CPU time "
                "is the kernel's if the trace has that, as one by `collect` on Linux does. Otherwise it "
                "is scaled to the process's counter, or estimated; the result says which. The time that "
                "threads waited is left out and reported, and --stack-source threadtime includes it.\n"
                "The html format is a flame graph in one file. The others are for viewers: speedscope, "
                "pprof, chrome for Perfetto, and folded for flamegraph.pl, which counts time in "
                "microseconds. Without --output, speedscope goes beside the trace, as "
                "NAME.speedscope.json.",
            .examples = {"cpustacks trace.nettrace --top 10",
                         "cpustacks trace.nettrace --group-by namespace --inclusive",
                         "cpustacks trace.nettrace --stack-source alloc --type String",
                         "cpustacks trace.nettrace --stack-source alloc --group-by line",
                         "cpustacks trace.nettrace --format html --output flame.html"},
            .topic = &topics::cpu,
            .formats = cpustacks_formats(),
            .tables = {"items"},
            .alias = "stacks"};
  }

  void declare(Options& options) override {
    options.count("--top", top_, "Show N rows; 0 shows all");
    options.choice("--group-by", grouping_, groupings_, "What a row is");
    options.flag("--inclusive", inclusive_, "Sort by the inclusive column");
    query_.declare(options);
  }

  void check() const override { query_.check(); }

  Outcome run(Session& session) override {
    for (const StackExport& row : stack_exports()) {
      if (row.format == session.format()) return row.run(session, query_, grouping_);
    }
    const Stacks stacks = query_.run(session, grouping_ == Grouping::method ? Grouping::line : grouping_);
    if (grouping_ == Grouping::line) explain_missing_lines(session.messages(), stacks);
    list(session, stacks);
    return query_.outcome(session, stacks);
  }

 private:
  void list(Session& session, const Stacks& stacks) const {
    const Ranking ranking = inclusive_ ? Ranking::inclusive : Ranking::exclusive;
    const Lines lines = grouping_ == Grouping::line ? Lines::apart : Lines::joined;
    std::vector<TopRow> rows = stacks.thread_frames.empty()
                                   ? top_list(stacks.profile, ranking, lines)
                                   : top_list_by_root(stacks.profile, ranking, lines);
    const bool hides_plumbing = session.format() == Format::text && !session.settings().wide;
    const std::optional<size_t> first_dropped = hides_plumbing ? drop_plumbing(rows, ranking) : std::nullopt;
    if (first_dropped && (top_ == 0 || *first_dropped < top_)) {
      session.messages().hint(
          "frames that only carry async calls and thread-pool work are not listed; --wide has them");
    }
    keep_top(rows, top_);
    const std::string_view grouping = name_in(groupings_, grouping_);
    if (session.format() != Format::text) return session.print(top_document(stacks, rows, grouping));
    if (!rows.empty()) print_top(session.text(), stacks, rows, capitalized(grouping), ranking);
  }

  const Choices<Grouping> groupings_{{"method", Grouping::method},
                                     {"module", Grouping::module},
                                     {"namespace", Grouping::name_space},
                                     {"line", Grouping::line}};
  size_t top_ = 20;
  Grouping grouping_ = Grouping::method;
  bool inclusive_ = false;
  StackQuery query_;
};

}  // namespace

std::unique_ptr<Command> make_cpustacks() {
  return std::make_unique<CpuStacksCommand>();
}

}  // namespace pvanalyze
