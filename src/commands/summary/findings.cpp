#include "findings.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "pvanalyze/base/text.h"
#include "pvanalyze/commands/framework/next_command.h"

namespace pvanalyze {
namespace {

// Its evidence is the first clause of each warning.
Finding untrusted_trace(const std::vector<Warning>& warnings) {
  std::vector<std::string_view> faults;
  for (const Warning& warning : warnings) {
    const std::string_view message = warning.message;
    faults.push_back(message.substr(0, std::min(message.find(';'), message.find(", "))));
  }
  return {"untrustedTrace", "The trace cannot be fully trusted",
          capitalized(fmt::format("{}.", fmt::join(faults, "; "))),
          NextStep{"info", "", NextStep::Reads::whole_trace}};
}

}  // namespace

std::vector<ListedFinding> list_findings(const std::vector<Finding>& findings, const Trace& trace,
                                         const Settings& settings) {
  std::vector<ListedFinding> listed;
  const auto add = [&](const Finding& finding) {
    listed.push_back({finding, next_command_line(finding.next, trace, settings)});
  };
  if (!trace.warnings().empty()) add(untrusted_trace(trace.warnings()));
  std::for_each(findings.begin(), findings.end(), add);
  return listed;
}

}  // namespace pvanalyze
