#include "findings.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/commands/framework/next_command.h"
#include "pvanalyze/report/name_column.h"

namespace pvanalyze {
namespace {

// It is not in the table, since the warnings are whole only when all other rules have looked at their stacks.
RuledFinding untrusted_trace(const std::vector<Warning>& warnings) {
  static const Rule rule{
      .code = "untrustedTrace", .title = "The trace cannot be fully trusted", .urgency = Urgency::qualifies};
  std::vector<std::string> sentences;
  sentences.reserve(warnings.size());
  for (const Warning& warning : warnings) sentences.push_back(capitalized(warning.message) + ".");
  return {{fmt::format("{}", fmt::join(sentences, " ")), {"info", "", NextStep::Reads::whole_trace}}, &rule};
}

constexpr std::string_view no_findings = "None: nothing that was recorded passes a threshold.";

// Empty where it would only repeat the evidence.
std::string where_text(const Finding& finding) {
  if (!finding.place) return "";
  const std::string text = place_in_evidence(*finding.place);
  return finding.evidence.find(text) == std::string::npos ? text : "";
}

}  // namespace

std::vector<ListedFinding> list_findings(const std::vector<RuledFinding>& findings, const Trace& trace,
                                         const Settings& settings) {
  std::vector<ListedFinding> listed;
  const auto add = [&](const RuledFinding& finding) {
    listed.push_back({finding, next_command_line(finding.next, trace, settings)});
  };
  if (!trace.warnings().empty()) add(untrusted_trace(trace.warnings()));
  std::for_each(findings.begin(), findings.end(), add);
  return listed;
}

void note_inlined_handlers(Messages& messages, const std::vector<ListedFinding>& findings) {
  const auto is_in_handler = [](const Finding& finding) {
    return finding.place && finding.place->is_handler();
  };
  if (std::none_of(findings.begin(), findings.end(), is_in_handler)) return;
  messages.note(
      "a handler that the JIT has inlined into generated code has no name and no lines; to see them, "
      "start the program with DOTNET_JitNoInline=1, which slows it, and record again");
}

// An agent reads this into its context, so it stays near 4 KB however long the trace's path or names are. A
// finding that does not fit keeps its title.
void print_findings(TextWriter& text, const std::vector<ListedFinding>& findings) {
  constexpr size_t findings_with_cures = 3;
  constexpr size_t bytes_around_a_part = 12;
  size_t bytes_left = 2800;
  bool is_cut = false;
  const auto shows = [&](std::string_view part) {
    if (part.empty()) return false;
    const size_t bytes = printable(part).size() + bytes_around_a_part;
    if (bytes > bytes_left && !text.is_wide()) {
      is_cut = true;
      return false;
    }
    bytes_left -= std::min(bytes, bytes_left);
    return true;
  };
  for (size_t rank = 0; rank < findings.size(); ++rank) {
    const ListedFinding& finding = findings[rank];
    text.strong(fmt::format("{:2}. {}", rank + 1, finding.rule->title));
    if (shows(finding.evidence)) text.paragraph(finding.evidence, "    ");
    if (const std::string where = where_text(finding); shows(where)) text.line("    Where: {}", where);
    if ((rank < findings_with_cures || text.is_wide()) && shows(finding.best_cure()))
      text.paragraph(finding.best_cure(), "    Cure: ");
    if (shows(finding.next_command)) text.line("    Next: {}", finding.next_command);
  }
  if (is_cut) text.line("Some lines are left out for their length; --wide shows them.");
  if (findings.empty()) text.line("  {}", no_findings);
}

Columns<ListedFinding> finding_columns() {
  using Row = ListedFinding;
  const auto of_line = [](const char* key) {
    return [key](const Row& row) -> Json { return row.place ? line_keys(*row.place)[key] : Json(); };
  };
  return {
      {"code", "", cell::text, [](const Row& row) { return row.rule->code; }},
      {"title", "", cell::text, [](const Row& row) { return row.rule->title; }},
      {"evidence", "", cell::text, &Finding::evidence},
      {"nextCommand", "", cell::text, &Row::next_command},
      {"costMs", "", cell::decimal(1, 1), &Finding::cost_ms},
      {"method", "", cell::text, [](const Row& row) { return row.place ? Json(row.place->full()) : Json(); }},
      {"displayName", "", cell::text,
       [](const Row& row) { return row.place ? Json(row.place->display()) : Json(); }},
      {"file", "", cell::plain, of_line("file")},
      {"line", "", cell::plain, of_line("line")},
      {"cure", "", cell::text,
       [](const Row& row) { return row.best_cure().empty() ? Json() : Json(row.best_cure()); }},
      {"otherLine", "", cell::plain, of_line("otherLine")}};
}

// The warnings stand at the top of a page, so the finding that repeats them is left out.
void add_findings(HtmlPage& page, const std::vector<ListedFinding>& findings) {
  bool has_any = false;
  for (const ListedFinding& finding : findings) {
    if (finding.rule->code == "untrustedTrace") continue;
    has_any = true;
    std::string words = finding.evidence;
    if (const std::string where = where_text(finding); !where.empty())
      words += fmt::format(" Look at {}.", where);
    if (!finding.best_cure().empty()) words += fmt::format(" {}", finding.best_cure());
    page.callout({std::string(finding.rule->title), words, finding.next_command});
  }
  if (!has_any) page.paragraph(no_findings);
}

}  // namespace pvanalyze
