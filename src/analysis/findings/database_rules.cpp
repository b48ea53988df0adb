// Statements that run too often or too long, and a pool that has run out of connections.
#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/requests/request_places.h"
#include "pvanalyze/base/sql_text.h"
#include "pvanalyze/base/text.h"
#include "request_evidence.h"

namespace pvanalyze {
namespace {

constexpr Threshold slow_statement_threshold{100, 30};  // its median in ms, and percent of an endpoint's time
constexpr double least_slow_statement_total_ms = 500;

std::string statement_in_evidence(std::string_view name) {
  return brief_statement(name, 2 * evidence_name_room);
}

Findings find_repeated_statements(const Survey& survey) {
  const auto& part = survey.part<RequestsPart>();
  Findings findings;
  for (const ActivityRow& endpoint : part.totals().endpoints) {
    for (const ChildTotals& child : endpoint.children) {
      if (endpoint.is_overflow || !is_repeated_statement(child)) continue;
      const uint64_t runs = median_runs(child.runs).value_or(0);
      const bool is_query = contains_ignoring_case(child.name.substr(0, child.name.find(' ')), "select");
      findings.push_back(
          {fmt::format("{} runs one statement {} times a request, {} in all, for {}: {}",
                       endpoint_in_evidence(endpoint.name), grouped(runs), grouped(child.count),
                       time_in_evidence(child.total_ms), statement_in_evidence(child.name)),
           // Each run costs more than the database's time: a connection, a command, the mapping of its rows.
           look_at_endpoint(survey, endpoint.name), within_window(survey, endpoint.total_ms),
           part.places().place_of(child.where), endpoint.name,
           is_query ? "" : "Send those changes in one batch."});
    }
  }
  return first_findings(findings);
}

Findings find_slow_statements(const Survey& survey) {
  const RequestTotals& totals = survey.part<RequestsPart>().totals();
  Findings findings;
  for (const ActivityRow& row : totals.statements) {
    if (!row.latencies || row.is_overflow || row.total_ms < least_slow_statement_total_ms) continue;
    const auto endpoint =
        std::find_if(totals.endpoints.begin(), totals.endpoints.end(), [&row](const ActivityRow& one) {
          return !row.callers.empty() && one.name == row.callers.front().name;
        });
    const bool has_caller = endpoint != totals.endpoints.end();
    const double percent =
        has_caller ? std::min(100.0, percent_of(row.callers.front().total_ms, endpoint->total_ms)) : 0;
    if (has_caller ? !slow_statement_threshold.is_reached(row.latencies->p50_ms, percent) : !is_slow(row))
      continue;
    findings.push_back({fmt::format("{}: {}{}.", statement_in_evidence(row.name), latency_text(row),
                                    has_caller ? fmt::format("; {:.0f}% of the time of {}", percent,
                                                             endpoint_in_evidence(endpoint->name))
                                               : ""),
                        has_caller ? look_at_endpoint(survey, endpoint->name) : NextStep{"requests"},
                        within_window(survey, row.total_ms), place_of_row(survey, row),
                        // No endpoint is called so, and thus it replaces the findings of none.
                        has_caller ? endpoint->name : "(no request)"});
  }
  return first_findings(findings);
}

Findings find_exhausted_pool(const Survey& survey) {
  const auto& part = survey.part<RequestsPart>();
  const RequestTotals& totals = part.totals();
  const ActivityRow& waits = totals.connection_waits;
  if (!has_exhausted_pool(totals)) return {};
  const double queued_ms = waits.overheads.queued_ms;
  const std::optional<PlaceShare> holder = main_place(totals.connection_uses, part.places());
  std::string evidence =
      fmt::format("The program waited {} in all for a free database connection", time_in_evidence(queued_ms));
  if (waits.failures > 0) evidence += fmt::format(", and gave up {}", counted(waits.failures, "time"));
  if (holder)
    evidence += fmt::format(". {} held them for {:.0f}% of the time that they were in use",
                            place_in_evidence(holder->place), holder->percent);
  return {{evidence + ".",
           {"requests"},
           within_window(survey, queued_ms),
           holder ? std::optional(holder->place) : std::nullopt}};
}

}  // namespace

std::vector<Rule> database_rules() {
  return {{.code = "repeatedStatement",
           .title = "A statement for each row (N+1)",
           .cure = "Load those rows in one query, with a join or Include.",
           .find = find_repeated_statements},
          {.code = "slowStatement",
           .title = "A slow statement",
           .cure = "Look at its plan for a missing index, or fetch fewer rows.",
           .find = find_slow_statements},
          {.code = "connectionPoolExhausted",
           .title = "No free database connection",
           .cure = "Give a connection back sooner, and await nothing else while it or a transaction is open.",
           .find = find_exhausted_pool,
           .urgency = Urgency::stalls,
           .symptom_of = {"slowStatement", "repeatedStatement", "threadPoolStarvation"}}};
}

}  // namespace pvanalyze
