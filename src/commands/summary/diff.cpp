#include <cmath>

#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/commands/summary/gates.h"
#include "pvanalyze/report/cpu_basis.h"
#include "pvanalyze/report/json.h"
#include "pvanalyze/report/name_column.h"
#include "pvanalyze/report/table.h"

namespace pvanalyze {
namespace {

Measurements measure_trace(Trace& trace, const Window& window, bool per_second) {
  Dispatcher events(window);
  Survey survey(events, trace.header());
  survey.finish(trace.read(events));
  return measure(survey, per_second);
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

Json change_json(const Change& change) {
  const std::optional<double> percent = change.percent();
  Json json{{"name", change.name.full()},
            {"unit", fmt::format("{}{}", name_of(change.unit), change.is_rate ? "/s" : "")},
            {"base", rounded(change.base, 3)},
            {"new", rounded(change.now, 3)},
            {"change", rounded(change.difference(), 3)},
            {"changePercent", percent && std::isfinite(*percent) ? rounded(percent, 2) : Json()},
            {"baseMin", rounded(change.least_base, 3)},
            {"baseMax", rounded(change.most_base, 3)}};
  if (change.name.kind() != FrameName::Kind::label) json["displayName"] = change.name.display();
  return json;
}

void print_changes(TextWriter& text, const std::vector<Change>& changes, std::string title,
                   bool with_spread) {
  if (changes.empty()) return;
  std::vector<Column> columns{
      {"Base", 12}, {"New", 12}, {"Change", 13}, {"%", 8}, {std::move(title), 0, Align::left}};
  if (with_spread) columns.insert(columns.begin() + 1, {"Spread", 8});
  Table table(text, std::move(columns));
  const std::vector<std::string> names = fit_names(text, changes, &Change::name, table.last_column_room());
  for (size_t row = 0; row < changes.size(); ++row) {
    const Change& change = changes[row];
    std::vector<std::string> cells{change.text_of(change.base), change.text_of(change.now),
                                   difference_text(change), change.percent_text(), names[row]};
    if (with_spread) cells.insert(cells.begin() + 1, spread_text(change));
    table.row(cells);
  }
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

TableHeaders diff_headers() {
  TableHeaders headers;
  for (const std::string& table : diff_tables()) headers[table] = keys_of(change_json({}));
  headers["gates"] = {"condition", "passed", "evidence"};
  return headers;
}

class DiffCommand final : public Command {
 public:
  Definition definition() const override {
    std::string description =
        "A --fail-if condition is a metric, one of > >= < <=, and a limit. A limit with a sign is a change "
        "from BASE (+10%, +50ms, -5MB); one without is a level of NEW (50ms, 200MB, 3). Join several with "
        "'and'. If a condition holds, or if a trace cannot tell, the exit code is 3.\n"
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
    std::vector<Trace*> base_traces{&session.trace(0)};
    for (const std::string& path : more_bases_) base_traces.push_back(&session.open_trace(path));
    std::vector<Measurements> bases;
    bases.reserve(base_traces.size());
    for (Trace* const trace : base_traces)
      bases.push_back(measure_trace(*trace, session.window(), per_second_));
    const Measurements now = measure_trace(session.trace(1), session.window(), per_second_);

    Comparison comparison = compare(bases, now);
    for (ChangeList& list : comparison.lists) keep_top(list.changes, top_);
    if (comparison.mixes_cpu_bases) {
      session.messages().note(
          "the traces' CPU times were not measured in the same way, so their difference may be the method's; "
          "`info` tells what each rests on");
    }
    gates_.judge(session.messages(), bases, now);
    if (session.format() != Format::text) {
      session.print(ResultDocument(to_json(session, comparison), diff_headers()));
    } else {
      print(session, comparison);
    }
    return Outcome::answered();
  }

 private:
  Json to_json(Session& session, const Comparison& comparison) const {
    Json json{{"base", session.trace(0).path()},
              {"new", session.trace(1).path()},
              {"perSecond", per_second_},
              {"metrics", array_of(comparison.metrics, change_json)}};
    for (const ChangeList& list : comparison.lists)
      json[std::string(list.breakdown->key)] = array_of(list.changes, change_json);
    json.update(gates_.keys());
    json["moreBases"] = more_bases_;
    json["cpuBasis"] = basis_json(comparison.cpu_basis);
    return json;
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
