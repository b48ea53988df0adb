#include "gates.h"

#include <algorithm>

#include "pvanalyze/analysis/requests/requests_part.h"
#include "pvanalyze/base/errors.h"

namespace pvanalyze {

void Gates::declare(Options& options) {
  const auto add_gate = [this](const std::string& text) { gates_.emplace_back(text); };
  options.add({"--fail-if", "CONDITION", "Exit with 3 if this holds", add_gate}).is_repeatable = true;
  options.text("--endpoint", "TEXT", endpoint_,
               "Measure requests, calls and statements only for the endpoints with this in their name");
  options.flag("--missing-is-zero", leniency_.missing_is_zero,
               "In a condition, take a metric for which a trace has no events as 0");
  options.flag("--allow-incomplete", leniency_.allows_incomplete,
               "Judge a condition on what a cut, damaged or failed run holds");
}

void Gates::narrow(Survey& survey) const {
  survey.join<RequestsPart>().choose_endpoints(endpoint_);
}

void Gates::check_without_baseline() const {
  for (const Gate& gate : gates_) {
    if (!gate.needs_baseline()) continue;
    throw UsageError(
        fmt::format("--fail-if '{}' has a limit with a sign, which is a change from another trace; drop the "
                    "sign, or use diff",
                    gate.condition()));
  }
}

void Gates::judge(Messages& messages, std::span<const Measurements> bases, const Measurements& now) {
  for (const Gate& gate : gates_) {
    const Verdict& verdict = verdicts_.emplace_back(gate.judge(bases, now, leniency_));
    if (verdict.passed) continue;
    messages.fail_gate(fmt::format("gate '{}' failed: {}", verdict.condition, verdict.evidence));
    if (verdict.is_in_doubt)
      messages.hint("what is missing might make the condition hold; --allow-incomplete judges what is there");
    if (verdict.lacks_metric) {
      messages.hint(
          "a trace with no such events may not have recorded them; if it did, and none happened, add "
          "--missing-is-zero");
    }
  }
}

void Gates::add_to(ResultDocument& result) const {
  const Columns<Verdict> columns{{"condition", "", cell::text, &Verdict::condition},
                                 {"passed", "", cell::plain, &Verdict::passed},
                                 {"evidence", "", cell::text, &Verdict::evidence}};
  result.add_table("gates", columns, verdicts_);
  result.add("passed", std::all_of(verdicts_.begin(), verdicts_.end(),
                                   [](const Verdict& verdict) { return verdict.passed; }));
}

void Gates::print(TextWriter& text) const {
  for (const Fact& fact : facts()) text.line("{}  {}", fact.label, fact.value);
}

std::vector<Fact> Gates::facts() const {
  std::vector<Fact> facts;
  facts.reserve(verdicts_.size());
  for (const Verdict& verdict : verdicts_)
    facts.push_back(
        {verdict.passed ? "pass" : "FAIL", fmt::format("{}: {}", verdict.condition, verdict.evidence)});
  return facts;
}

}  // namespace pvanalyze
