// The processes of a machine-wide trace, in `summary`. Adding up unrelated programs would mean nothing, so
// the summary describes one of them, and this table shows the others beside it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/overview/machine.h"
#include "pvanalyze/analysis/survey/figures.h"
#include "pvanalyze/commands/framework/session.h"

namespace pvanalyze {

class MachineTable {
 public:
  // It takes a pass of its own. Nothing unless the trace is of a whole machine and several processes are
  // chosen.
  static std::optional<MachineTable> of(Session& session);

  ProcessId described() const { return described_; }

  // The session's, with `--process` for the described one.
  const Settings& narrowed_settings() const { return narrowed_; }

  // Replaces `processes`, and adds `describedProcessId`.
  void add_to(ResultDocument& summary) const;
  void print(TextWriter& text) const;
  std::vector<Fact> facts() const;
  std::string explanation() const;

 private:
  MachineTable(std::vector<ProcessFigures> rows, Session& session);

  std::string selector_of(const Process& process) const;
  std::string command_for(const Process& process) const;
  std::vector<ProcessFigures> shown_rows() const;

  std::vector<ProcessFigures> rows_;
  HashMap<int64_t, size_t> uses_of_number_;
  ProcessId described_;
  const Trace* trace_;
  Settings narrowed_;
};

}  // namespace pvanalyze
