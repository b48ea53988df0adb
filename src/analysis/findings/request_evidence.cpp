#include "request_evidence.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/requests/request_advice.h"
#include "pvanalyze/analysis/requests/request_places.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {
namespace {

constexpr Threshold slow_median_threshold{3, 250};  // requests or calls, and their median in ms
constexpr Threshold failing_threshold{3, 2};        // failures, and percent of all
constexpr Threshold repeated_threshold{30, 10};     // runs in all, and their median for a request
constexpr Threshold pool_wait_threshold{500, 20};   // ms, and percent of the requests' time
constexpr size_t most_findings_of_a_code = 3;

// The first request to an endpoint waits for the JIT, and just after attaching also for the tracing code.
bool was_only_warming_up(const ActivityRow& row) {
  const auto is_long = [](float duration_ms) { return duration_ms >= long_duration_ms; };
  return row.count > 1 && row.first_duration_ms >= long_duration_ms && row.long_ones.count == 0 &&
         std::count_if(row.durations_ms.begin(), row.durations_ms.end(), is_long) == 1;
}

}  // namespace

bool is_slow(const ActivityRow& row) {
  // A WebSocket is one request for as long as it is open.
  constexpr int switching_protocols = 101;
  if (!row.latencies || row.is_overflow || row.statuses.contains(switching_protocols)) return false;
  return (row.latencies->p99_ms >= long_duration_ms && !was_only_warming_up(row)) ||
         slow_median_threshold.is_reached(static_cast<double>(row.count), row.latencies->p50_ms);
}

bool fails_often(uint64_t failures, uint64_t count) {
  const auto failed = static_cast<double>(failures);
  return failing_threshold.is_reached(failed, percent_of(failed, static_cast<double>(count)));
}

bool is_repeated_statement(const ChildTotals& child) {
  return child.kind == ActivityKind::statement && child.name != others_name &&
         repeated_threshold.is_reached(static_cast<double>(child.count),
                                       static_cast<double>(median_runs(child.runs).value_or(0)));
}

bool has_exhausted_pool(const RequestTotals& totals) {
  double whole_ms = 0;
  for (const ActivityRow& row : totals.endpoints) whole_ms += row.total_ms;
  if (whole_ms == 0) whole_ms = totals.connection_waits.total_ms + totals.connection_uses.total_ms;
  const double queued_ms = totals.connection_waits.overheads.queued_ms;
  return pool_wait_threshold.is_reached(queued_ms, percent_of(queued_ms, whole_ms));
}

Findings first_findings(Findings findings) {
  rank_by(findings, &Finding::cost_ms);
  keep_top(findings, most_findings_of_a_code);
  return findings;
}

std::string_view endpoint_in_evidence(std::string_view name) {
  return first_units(name, 2 * evidence_name_room);
}

std::string latency_text(const ActivityRow& row) {
  std::string count = counted(row.count, info_of(row.kind).noun);
  if (!row.latencies) return count;
  return fmt::format("{}, median {:.1f} ms, p99 {:.1f} ms", count, row.latencies->p50_ms,
                     row.latencies->p99_ms);
}

std::string share_text(uint64_t part, uint64_t whole, std::string_view noun) {
  return fmt::format("{} of {} ({:.0f}%)", grouped(part), counted(whole, noun),
                     percent_of(static_cast<double>(part), static_cast<double>(whole)));
}

NextStep look_at_endpoint(const Survey& survey, std::string_view name) {
  if (survey.part<RequestsPart>().has_only_times()) return record_requests(survey.processes().front().id);
  return {"requests", endpoint_in_evidence(name) == name ? "--endpoint " + shell_quoted(name) : ""};
}

double within_window(const Survey& survey, double time_ms) {
  return std::min(time_ms, survey.window_ms());
}

std::optional<FrameName> place_of_row(const Survey& survey, const ActivityRow& row) {
  return place_of(row, survey.part<RequestsPart>().places());
}

}  // namespace pvanalyze
