#include "summary_report.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/framework/page.h"
#include "pvanalyze/report/rows.h"

namespace pvanalyze {
namespace {

// The names of the subjects, by what the trace has of them.
struct SubjectNames {
  std::vector<std::string_view> recorded;
  std::vector<std::string_view> none_happened;  // among the recorded
  std::vector<std::string_view> not_seen;
};

SubjectNames subject_names(const Survey& survey) {
  SubjectNames names;
  for (const Subject* const subject : all_subjects()) {
    const Topic& topic = *subject->topic;
    if (&topic == &topics::everything || (subject->applies != nullptr && !subject->applies(survey))) continue;
    (survey.coverage().has_recorded(topic, subject->signs) ? names.recorded : names.not_seen)
        .push_back(topic.name);
    if (survey.none_happened(*subject)) names.none_happened.push_back(topic.name);
  }
  return names;
}

// A process that crashes takes its last events with it, such as the exception that ended it.
const char* label_of_absent(const Survey& survey) {
  if (!survey.window().is_whole()) return "None in Window";
  return survey.pass().damage.truncated ? "None Before the Cut" : "None Happened";
}

std::vector<Fact> coverage_facts(const Survey& survey) {
  const auto listed = [](const std::vector<std::string_view>& names) {
    return names.empty() ? "-" : fmt::format("{}", fmt::join(names, ", "));
  };
  const SubjectNames names = subject_names(survey);
  std::vector<Fact> facts{{"Recorded", listed(names.recorded)}};
  if (!names.none_happened.empty()) facts.push_back({label_of_absent(survey), listed(names.none_happened)});
  if (survey.coverage().knows_providers() || names.not_seen.empty()) {
    facts.push_back({"Not Recorded", listed(names.not_seen)});
  } else {
    facts.push_back({"No Events Of", listed(names.not_seen) + " (not recorded, or none happened)"});
  }
  return facts;
}

std::vector<Fact> identity_facts(const SummaryReport& report) {
  const Survey& survey = report.survey;
  const std::string unknown(not_available);
  std::vector<Fact> facts;
  if (!survey.processes().empty()) {
    const Process& process = survey.processes().front();
    const size_t others = survey.processes().size() - 1;
    facts.push_back({"Process", fmt::format("{} (PID {}){}", process.title(), id_text(process.id),
                                            others > 0 ? fmt::format(", and {} more", others) : "")});
    facts.push_back({"Command Line", process.command_line.value_or(unknown)});
  }
  facts.push_back({"Runtime", survey.runtime().title.value_or(unknown)});
  for (const Trait& trait : report.digest.traits)
    facts.push_back({std::string(trait.label), trait.words.value_or(trait.value.value_or(unknown))});
  return facts;
}

Json metrics_json(const Survey& survey) {
  Json metrics = Json::object();
  const std::vector<Reading> readings = read_metrics(survey);
  for (size_t index = 0; index < readings.size(); ++index) {
    const Metric& metric = all_metrics()[index];
    metrics[std::string(metric.name)] =
        rounded(readings[index].value, metric.unit == Unit::milliseconds ? 3 : 0);
  }
  return metrics;
}

}  // namespace

bool SummaryReport::has_recorded_any_subject() const {
  return !subject_names(survey).recorded.empty();
}

ResultDocument summary_document(const SummaryReport& report) {
  const Survey& survey = report.survey;
  ResultDocument result({{"file", report.trace.path()},
                         {"processes", array_of(survey.processes(), process_json)},
                         {"runtimeVersion", or_null(survey.runtime().version)}});
  result.describe_table("processes", keys_of(process_json({})));
  if (report.machine) report.machine->add_to(result);
  for (const Trait& trait : report.digest.traits) result.add(std::string(trait.key), or_null(trait.value));
  const SubjectNames names = subject_names(survey);
  result.add_all({{"eventCount", survey.event_count()},
                  {"recorded", names.recorded},
                  {"notRecorded", names.not_seen},
                  {"noneHappened", names.none_happened},
                  {"metrics", metrics_json(survey)}});
  result.add_table("findings", finding_columns(), report.findings);
  report.gates.add_to(result);
  result.add("runtimeKind", or_null(survey.runtime().kind));
  result.add("trigger", report.trigger ? report.trigger->json() : Json());
  return result;
}

void print_summary(TextWriter text, const SummaryReport& report) {
  constexpr size_t longest_value = 76;
  text.heading("Summary of " + text.cut(report.trace.name(), longest_value));
  if (report.trigger) report.trigger->print(text);
  for (const Fact& fact : identity_facts(report)) text.field(fact.label, text.cut(fact.value, longest_value));
  for (const Fact& fact : coverage_facts(report.survey)) text.field(fact.label, fact.value);
  text.blank();
  for (const Fact& fact : report.digest.figures)
    text.field(fact.label, fmt::format("{} ({})", fact.value, fact.detail));
  text.blank();
  if (report.machine) {
    report.machine->print(text);
    text.blank();
  }
  text.heading("Findings");
  print_findings(text, report.findings);
  if (!report.gates.empty()) text.blank();
  report.gates.print(text);
}

void write_summary_page(Session& session, const SummaryReport& report, const Outcome& outcome) {
  HtmlPage page = begin_page(session, "Summary", outcome, report.machine.has_value());
  if (report.trigger) report.trigger->write(page);
  page.tiles(report.digest.figures);
  std::vector<Fact> facts = identity_facts(report);
  for (const Fact& fact : coverage_facts(report.survey)) facts.push_back(fact);
  page.list(facts);
  if (report.machine) {
    page.section("Processes");
    page.paragraph(report.machine->explanation());
    page.list(report.machine->facts());
  }
  page.section("Findings");
  add_findings(page, report.findings);
  if (!report.gates.empty()) {
    page.section("Gates");
    page.list(report.gates.facts());
  }

  std::vector<PageSection> sections = report.survey.page_sections();
  std::stable_partition(sections.begin(), sections.end(),
                        [](const PageSection& section) { return section.table.has_value(); });
  for (const PageSection& section : sections) {
    if (section.flame_graph != nullptr && section.flame_graph->total().is_zero()) continue;
    page.section(section.title);
    if (!section.facts.empty()) page.list(section.facts);
    if (section.table) page.table(*section.table);
    for (const Chart& chart : section.charts) page.chart(chart);
    if (section.flame_graph != nullptr) page.flame_graph(*section.flame_graph);
  }
  page.finish();
}

}  // namespace pvanalyze
