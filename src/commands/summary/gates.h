// The options and the output of `--fail-if`, which `diff` and `summary` share.
#pragma once

#include <span>
#include <vector>

#include "pvanalyze/analysis/overview/gate.h"
#include "pvanalyze/analysis/survey/figures.h"
#include "pvanalyze/commands/framework/command.h"
#include "pvanalyze/report/result_document.h"

namespace pvanalyze {

class Gates {
 public:
  void declare(Options& options);

  // Before the pass: gives the survey the endpoints that the user has chosen.
  void narrow(Survey& survey) const;

  bool empty() const { return gates_.empty(); }

  // Throws UsageError if a limit is a change from a baseline.
  void check_without_baseline() const;

  // A failure is told to the user, and sets the exit code.
  void judge(Messages& messages, std::span<const Measurements> bases, const Measurements& now);

  // These are for after `judge`.
  void add_to(ResultDocument& result) const;
  void print(TextWriter& text) const;
  std::vector<Fact> facts() const;

 private:
  std::vector<Gate> gates_;
  std::string endpoint_;
  Leniency leniency_;
  std::vector<Verdict> verdicts_;
};

}  // namespace pvanalyze
