#include "findings.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "pvanalyze/base/text.h"
#include "pvanalyze/commands/framework/next_command.h"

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

}  // namespace pvanalyze
