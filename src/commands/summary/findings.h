// The findings as `summary` prints them: each with the whole command line that looks closer.
#pragma once

#include <string>
#include <vector>

#include "pvanalyze/analysis/findings/diagnosis.h"
#include "pvanalyze/commands/framework/session.h"
#include "pvanalyze/report/columns.h"
#include "pvanalyze/report/html/page.h"

namespace pvanalyze {

struct ListedFinding : RuledFinding {
  std::string next_command;
};

// The faults of the trace itself come first, then `findings`.
std::vector<ListedFinding> list_findings(const std::vector<RuledFinding>& findings, const Trace& trace,
                                         const Settings& settings);

void note_inlined_handlers(Messages& messages, const std::vector<ListedFinding>& findings);

void print_findings(TextWriter& text, const std::vector<ListedFinding>& findings);
Columns<ListedFinding> finding_columns();
void add_findings(HtmlPage& page, const std::vector<ListedFinding>& findings);

}  // namespace pvanalyze
