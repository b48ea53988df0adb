#include "pvanalyze/analysis/findings/diagnosis.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/base/ranking.h"

namespace pvanalyze {
namespace {

bool is_among_causes(const RuledFinding& cause, const std::vector<std::string_view>& codes,
                     const Finding& symptom) {
  const bool are_apart =
      !cause.endpoint.empty() && !symptom.endpoint.empty() && cause.endpoint != symptom.endpoint;
  return !are_apart && std::find(codes.begin(), codes.end(), cause.rule->code) != codes.end();
}

// One induced GC among a thousand does not explain their pauses.
bool can_explain(const Finding& cause, const Finding& symptom) {
  constexpr double least_share = 0.25;
  return !cause.cost_ms || !symptom.cost_ms || *cause.cost_ms >= least_share * *symptom.cost_ms;
}

// Moves one of `waiting` to `ranked`, after its causes. Each call takes one out, so the recursion ends.
void rank_with_causes(size_t index, std::vector<RuledFinding>& waiting, std::vector<RuledFinding>& ranked) {
  RuledFinding symptom = std::move(waiting[index]);
  waiting.erase(waiting.begin() + static_cast<std::ptrdiff_t>(index));
  const auto is_cause = [&symptom](const RuledFinding& other) {
    return is_among_causes(other, symptom.rule->symptom_of, symptom) && can_explain(other, symptom);
  };
  for (;;) {
    const auto cause = std::find_if(waiting.begin(), waiting.end(), is_cause);
    if (cause == waiting.end()) break;
    rank_with_causes(static_cast<size_t>(cause - waiting.begin()), waiting, ranked);
  }
  ranked.push_back(std::move(symptom));
}

}  // namespace

std::vector<RuledFinding> rank_findings(const std::vector<RuledFinding>& findings) {
  std::vector<RuledFinding> waiting;
  for (const RuledFinding& finding : findings) {
    const auto replaces_it = [&finding](const RuledFinding& other) {
      return is_among_causes(other, finding.rule->replaced_by, finding);
    };
    if (std::none_of(findings.begin(), findings.end(), replaces_it)) waiting.push_back(finding);
  }
  rank_by(waiting,
          [](const RuledFinding& finding) { return std::pair(finding.rule->urgency, finding.cost_ms); });
  std::vector<RuledFinding> ranked;
  while (!waiting.empty()) rank_with_causes(0, waiting, ranked);
  return ranked;
}

Diagnosis::Diagnosis(Survey& survey) : survey_(survey) {
  for (const Rule& rule : all_rules()) {
    if (rule.join != nullptr) rule.join(survey);
  }
}

std::vector<RuledFinding> Diagnosis::findings() const {
  std::vector<RuledFinding> findings;
  for (const Rule& rule : all_rules()) {
    for (Finding& finding : rule.find(survey_)) findings.push_back({std::move(finding), &rule});
  }
  return rank_findings(findings);
}

}  // namespace pvanalyze
