#include <cmath>

#include "gates.h"
#include "pvanalyze/analysis/processes/program_end.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/report/cpu_basis.h"

namespace pvanalyze {
namespace {

// Adds the operand to `empty_traces` if the window or the process leaves it no event.
Measurements measure_trace(Session& session, size_t operand, const Gates& gates, bool per_second,
                           std::vector<size_t>& empty_traces) {
  Trace& trace = session.trace(operand);
  Dispatcher events(session.window());
  Survey survey(events, trace.header(), all_subjects());
  gates.narrow(survey);
  const ProgramEndReader program_end(events);
  survey.finish(trace.read(events));
  if (survey.event_count() == 0) empty_traces.push_back(operand);
  return measure(survey, gaps_of(trace.warnings(), program_end.failure()), per_second);
}

std::string difference_text(const Change& change) {
  const std::optional<double> difference = change.difference();
  if (!difference) return std::string(not_available);
  if (*difference == 0) return "same";
  return (*difference < 0 ? "-" : "+") + change.text_of(std::abs(*difference));
}

// How far apart the baselines are, as a share of their median: the noise that a limit must be above.
std::string spread_text(const Change& change) {
  if (!change.base) return std::string(not_available);
  const double spread = *change.most_base - *change.least_base;
  return *change.base > 0 || spread == 0 ? fixed(percent_of(spread, *change.base), 1, "%")
                                         : change.text_of(spread);
}

Columns<Change> change_columns(const std::string& title = "", bool with_spread = false) {
  const auto unit = [](const Change& change) {
    return fmt::format("{}{}", name_of(change.unit), change.is_rate ? "/s" : "");
  };
  const auto finite_percent = [](const Change& change) {
    const std::optional<double> percent = change.percent();
    return percent && std::isfinite(*percent) ? percent : std::nullopt;
  };
  constexpr CellUnit amount = cell::decimal(3, 3);
  return {{"name", "", cell::text, [](const Change& change) { return change.name.full(); }},
          {"", title, cell::method, &Change::name},
          {"unit", "", cell::text, unit},
          {"base", "", amount, &Change::base},
          {"", "Base", cell::plain, [](const Change& change) { return change.text_of(change.base); }, 12},
          {"", with_spread ? "Spread" : "", cell::plain, spread_text, 8},
          {"new", "", amount, &Change::now},
          {"", "New", cell::plain, [](const Change& change) { return change.text_of(change.now); }, 12},
          {"change", "", amount, &Change::difference},
          {"", "Change", cell::plain, difference_text, 13},
          {"changePercent", "", cell::percent, finite_percent},
          {"", "%", cell::plain, &Change::percent_text, 8},
          {"baseMin", "", amount, &Change::least_base},
          {"baseMax", "", amount, &Change::most_base}};
}

// A row has a `displayName` only if it names a method or a type.
void add_changes(ResultDocument& result, const std::string& key, const std::vector<Change>& changes) {
  const Columns<Change> columns = change_columns();
  result.add(key, array_of(changes, [&columns](const Change& change) {
               Json row = columns.object(change);
               if (change.name.kind() != FrameName::Kind::label) row["displayName"] = change.name.display();
               return row;
             }));
  result.describe_table(key, columns.keys());
}

void print_changes(TextWriter& text, const std::vector<Change>& changes, const std::string& title,
                   bool with_spread) {
  if (changes.empty()) return;
  change_columns(title, with_spread).print(text, changes);
  text.blank();
}

std::vector<std::string> diff_tables() {
  std::vector<std::string> tables{"metrics"};
  for (const Subject* const subject : all_subjects()) {
    for (const Breakdown& breakdown : subject->breakdowns) tables.emplace_back(breakdown.key);
  }
  tables.emplace_back("gates");
  return tables;
}

class DiffCommand final : public Command {
 public:
  Definition definition() const override {
    std::string description =
        "A --fail-if condition is a metric, one of > >= < <=, and a limit. A limit with a sign is a change "
        "from BASE (+10%, +50ms, -5MB); one without is a level of NEW (50ms, 200MB, 3). Join several with "
        "'and'. If a condition holds, or if a trace cannot tell or is incomplete, the exit code is 3.\n"
        "Counts and bytes repeat from run to run far better than times do, so gate on alloc.bytes, gc.count "
        "and exceptions.count first. Give a time both a share and a size, and several baselines. The "
        "metrics:";
    for (const Metric& metric : all_metrics())
      description += fmt::format("\n  {:<23} {}", metric.name, metric.meaning);
    return {.name = "diff",
            .summary = "Compare two traces, and fail a build that got worse",
            .description = description,
            .examples = {"diff base.nettrace new.nettrace",
                         "diff base.nettrace new.nettrace --fail-if 'alloc.bytes>+5%'",
                         "diff base.nettrace new.nettrace --fail-if 'gc.pause>+50% and gc.pause>+50ms'"},
            .topic = &topics::everything,
            .tables = diff_tables(),
            .operands = {"BASE", "NEW"}};
  }

  void declare(Options& options) override {
    gates_.declare(options);
    options.texts("--base", "FILE", more_bases_, "One more baseline; NEW is compared with the median of all");
    options.flag("--per-second", per_second_,
                 "Divide counts and totals, and the limits' units, by each trace's length");
    options.count("--top", top_, "Show the N methods, types and endpoints that changed most; 0 shows all");
  }

  Outcome run(Session& session) override {
    for (const std::string& path : more_bases_) session.open_trace(path);
    Outcome outcome{.empty_topics = {&topics::everything}, .empty_traces = {}};
    const auto measure_operand = [&](size_t operand) {
      return measure_trace(session, operand, gates_, per_second_, outcome.empty_traces);
    };
    // The traces are BASE, NEW, and then those of `--base`.
    std::vector<Measurements> bases{measure_operand(0)};
    for (size_t more = 0; more < more_bases_.size(); ++more) bases.push_back(measure_operand(2 + more));
    const Measurements now = measure_operand(1);

    Comparison comparison = compare(bases, now);
    for (ChangeList& list : comparison.lists) keep_top(list.changes, top_);
    if (comparison.mixes_cpu_bases) {
      session.messages().note(
          "the traces' CPU times were not measured in the same way, so their difference may be the method's; "
          "`info` tells what each rests on");
    }
    gates_.judge(session.messages(), bases, now);
    if (session.format() != Format::text) {
      session.print(document(session, comparison));
    } else {
      print(session, comparison);
    }
    return outcome;
  }

 private:
  ResultDocument document(Session& session, const Comparison& comparison) const {
    ResultDocument result(
        {{"base", session.trace(0).path()}, {"new", session.trace(1).path()}, {"perSecond", per_second_}});
    add_changes(result, "metrics", comparison.metrics);
    for (const ChangeList& list : comparison.lists)
      add_changes(result, std::string(list.breakdown->key), list.changes);
    gates_.add_to(result);
    result.add("moreBases", more_bases_);
    result.add("cpuBasis", basis_json(comparison.cpu_basis));
    result.add("sampler", sampler_json(comparison.cpu_basis));
    return result;
  }

  void print(Session& session, const Comparison& comparison) const {
    TextWriter text = session.text();
    const bool has_several = !more_bases_.empty();
    const std::string base = has_several ? fmt::format("the median of {} traces", more_bases_.size() + 1)
                                         : session.trace(0).name();
    text.heading(fmt::format("Diff: {} -> {}", base, session.trace(1).name()));
    print_changes(text, comparison.metrics, "Metric", has_several);
    for (const ChangeList& list : comparison.lists)
      print_changes(text, list.changes, std::string(list.breakdown->title), has_several);
    print_basis(text, comparison.cpu_basis);
    gates_.print(text);
  }

  Gates gates_;
  std::vector<std::string> more_bases_;
  bool per_second_ = false;
  size_t top_ = 10;
};

}  // namespace

std::unique_ptr<Command> make_diff() {
  return std::make_unique<DiffCommand>();
}

}  // namespace pvanalyze
