// Applies the rules to a survey, and puts their findings in order: causes before their symptoms.
#pragma once

#include <vector>

#include "pvanalyze/analysis/findings/finding.h"

namespace pvanalyze {

struct RuledFinding : Finding {
  const Rule* rule = nullptr;

  std::string_view best_cure() const { return cure.empty() ? rule->cure : cure; }
};

// Leaves out those that another replaces. The most urgent and costly come first, but each after its causes.
std::vector<RuledFinding> rank_findings(const std::vector<RuledFinding>& findings);

class Diagnosis {
 public:
  // Before the pass.
  explicit Diagnosis(Survey& survey);

  // Once the survey is finished.
  std::vector<RuledFinding> findings() const;

 private:
  const Survey& survey_;
};

}  // namespace pvanalyze
