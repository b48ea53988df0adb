// The result of `summary`, as JSON, as text and as a web page.
#pragma once

#include <optional>
#include <vector>

#include "findings.h"
#include "gates.h"
#include "machine_table.h"
#include "pvanalyze/analysis/overview/subjects.h"
#include "pvanalyze/commands/framework/session.h"
#include "trigger_section.h"

namespace pvanalyze {

struct SummaryReport {
  const Trace& trace;
  const Survey& survey;
  const std::optional<MachineTable>& machine;
  const Gates& gates;
  Digest digest;
  std::vector<ListedFinding> findings;
  std::optional<TriggerSection> trigger;

  bool has_recorded_any_subject() const;
};

ResultDocument summary_document(const SummaryReport& report);
void print_summary(TextWriter text, const SummaryReport& report);
void write_summary_page(Session& session, const SummaryReport& report, const Outcome& outcome);

}  // namespace pvanalyze
