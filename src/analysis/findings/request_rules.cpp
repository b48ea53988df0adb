// Endpoints and outgoing calls that are slow, or that fail.
#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/requests/requests_subject.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {
namespace {

constexpr Threshold slow_median_threshold{3, 250};  // requests or calls, and their median in ms
constexpr double slow_p99_ms = 500;
constexpr double longest_warm_up_ms = 2000;
constexpr Threshold failing_threshold{3, 2};  // failures, and percent of the endpoint's requests
constexpr size_t most_findings_of_a_code = 3;

// Only to rank a failing endpoint among the other findings.
constexpr double nominal_failure_ms = 1000;

// The first request to an endpoint waits for the JIT, and just after attaching also for the tracing code.
bool was_only_warming_up(const ActivityRow& row) {
  const auto is_long = [](float duration_ms) { return duration_ms >= slow_p99_ms; };
  return row.count > 1 && row.first_start_ms < longest_warm_up_ms && row.first_duration_ms >= slow_p99_ms &&
         row.first_duration_ms < longest_warm_up_ms &&
         std::count_if(row.durations_ms.begin(), row.durations_ms.end(), is_long) == 1;
}

bool is_slow(const ActivityRow& row) {
  // A WebSocket is one request for as long as it is open.
  constexpr int switching_protocols = 101;
  if (!row.latencies || row.statuses.contains(switching_protocols)) return false;
  return (row.latencies->p99_ms >= slow_p99_ms && !was_only_warming_up(row)) ||
         slow_median_threshold.is_reached(static_cast<double>(row.count), row.latencies->p50_ms);
}

double failed_percent(const ActivityRow& row) {
  return percent_of(static_cast<double>(row.failures), static_cast<double>(row.count));
}

bool is_failing(const ActivityRow& row) {
  return failing_threshold.is_reached(static_cast<double>(row.failures), failed_percent(row));
}

std::vector<const ActivityRow*> first_rows_where(const std::vector<ActivityRow>& rows,
                                                 bool (*test)(const ActivityRow&)) {
  std::vector<const ActivityRow*> found;
  for (const ActivityRow& row : rows) {
    if (!row.is_overflow && test(row) && found.size() < most_findings_of_a_code) found.push_back(&row);
  }
  return found;
}

std::string_view endpoint_in_evidence(std::string_view name) {
  return first_units(name, 2 * evidence_name_room);
}

NextStep look_at_endpoint(const ActivityRow& row) {
  return {"requests", "--endpoint " + shell_quoted(endpoint_in_evidence(row.name))};
}

std::string slow_endpoint_evidence(const ActivityRow& row) {
  std::string evidence = fmt::format("{}: {}", endpoint_in_evidence(row.name), latency_text(row, "request"));
  if (!row.children.empty() && row.children.front().total_ms >= row.total_ms / 2)
    evidence += fmt::format("; it mostly waits for {}", endpoint_in_evidence(row.children.front().name));
  return evidence + ".";
}

// Requests overlap, so their sum can exceed the time that there was.
double within_window(const Survey& survey, double time_ms) {
  return std::min(time_ms, survey.window_ms());
}

Findings find_slow_endpoints(const Survey& survey) {
  Findings findings;
  for (const ActivityRow* const row :
       first_rows_where(survey.part<RequestsPart>().ranked.get().endpoints, is_slow)) {
    findings.push_back({.evidence = slow_endpoint_evidence(*row),
                        .next = look_at_endpoint(*row),
                        .cost_ms = within_window(survey, row->total_ms),
                        .endpoint = row->name});
  }
  return findings;
}

Findings find_slow_calls(const Survey& survey) {
  Findings findings;
  for (const ActivityRow* const row :
       first_rows_where(survey.part<RequestsPart>().ranked.get().outgoing, is_slow)) {
    findings.push_back({fmt::format("{}: {}.", endpoint_in_evidence(row->name), latency_text(*row, "call")),
                        look_at_endpoint(*row), within_window(survey, row->total_ms)});
  }
  return findings;
}

Findings find_failing_endpoints(const Survey& survey) {
  Findings findings;
  for (const ActivityRow* const row :
       first_rows_where(survey.part<RequestsPart>().ranked.get().endpoints, is_failing)) {
    findings.push_back(
        {.evidence =
             fmt::format("{} failed in {} of {} ({:.0f}%).", endpoint_in_evidence(row->name),
                         grouped(row->failures), counted(row->count, "request"), failed_percent(*row)),
         .next = look_at_endpoint(*row),
         .cost_ms = within_window(survey, static_cast<double>(row->failures) * nominal_failure_ms),
         .endpoint = row->name});
  }
  return findings;
}

}  // namespace

std::vector<Rule> request_rules() {
  return {{.code = "slowEndpoint",
           .title = "A slow endpoint",
           .find = find_slow_endpoints,
           .symptom_of = {"threadPoolStarvation"}},
          {.code = "slowOutgoingCall", .title = "A slow outgoing call", .find = find_slow_calls},
          {.code = "failingEndpoint", .title = "A failing endpoint", .find = find_failing_endpoints}};
}

}  // namespace pvanalyze
