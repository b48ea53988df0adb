#include "pvanalyze/analysis/findings/diagnosis.h"

#include <set>

#include "pvanalyze/analysis/findings/rules.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

RuledFinding finding_of(const Rule& rule, double cost_ms, const std::string& endpoint = "") {
  return {{.cost_ms = cost_ms, .endpoint = endpoint}, &rule};
}

std::string ranked_codes(const std::vector<RuledFinding>& findings) {
  std::string codes;
  for (const RuledFinding& finding : rank_findings(findings)) codes += finding.rule->code;
  return codes;
}

}  // namespace

TEST_CASE("findings rank by urgency and cost, and each after its causes", "[findings]") {
  const Rule a{.code = "a"};
  const Rule b{.code = "b", .symptom_of = {"a"}};
  const Rule c{.code = "c", .symptom_of = {"b"}};
  const Rule d{.code = "d"};
  const Rule urgent{.code = "!", .urgency = Urgency::fails};
  CHECK(ranked_codes({finding_of(a, 1), finding_of(d, 2), finding_of(urgent, 0)}) == "!da");
  CHECK(ranked_codes({finding_of(c, 9), finding_of(d, 5), finding_of(b, 3), finding_of(a, 1)}) == "abcd");
  CHECK(ranked_codes({finding_of(b, 100), finding_of(a, 1)}) == "ba");
  CHECK(ranked_codes({finding_of(b, 9, "GET /x"), finding_of(a, 8, "GET /y")}) == "ba");
}

TEST_CASE("a cause replaces the symptom that says nothing more", "[findings]") {
  const Rule a{.code = "a"};
  const Rule b{.code = "b", .replaced_by = {"a"}};
  CHECK(ranked_codes({finding_of(b, 9), finding_of(a, 1)}) == "a");
  CHECK(ranked_codes({finding_of(b, 9, "GET /x"), finding_of(a, 1, "GET /y")}) == "ba");
  CHECK(ranked_codes({finding_of(b, 9)}) == "b");
}

TEST_CASE("two findings that are each other's cause are both listed", "[findings]") {
  const Rule a{.code = "a", .symptom_of = {"b"}};
  const Rule b{.code = "b", .symptom_of = {"a"}};
  CHECK(ranked_codes({finding_of(a, 2), finding_of(b, 1)}) == "ba");
}

TEST_CASE("each rule has a code of its own, and names only causes that exist", "[findings]") {
  std::set<std::string_view> codes;
  for (const Rule& rule : all_rules()) CHECK(codes.insert(rule.code).second);
  for (const Rule& rule : all_rules()) {
    for (const auto* const causes : {&rule.symptom_of, &rule.replaced_by}) {
      for (const std::string_view cause : *causes) {
        CAPTURE(rule.code, cause);
        CHECK(codes.contains(cause));
      }
    }
  }
}

}  // namespace pvanalyze::test
