#include "pvanalyze/analysis/requests/request_metrics.h"

#include <algorithm>

#include "pvanalyze/analysis/requests/requests_part.h"

namespace pvanalyze {
namespace {

const RequestTotals& request_totals(const Survey& survey) {
  return survey.part<RequestsPart>().totals();
}

std::optional<double> count_if_known(bool is_known, uint64_t count) {
  return is_known ? std::optional(static_cast<double>(count)) : std::nullopt;
}

bool has_requests(const RequestTotals& totals) {
  return totals.request_count > 0 || totals.unfinished_requests() > 0;
}

std::optional<double> request_count(const Survey& survey) {
  const RequestTotals& totals = request_totals(survey);
  return count_if_known(has_requests(totals), totals.request_count);
}

std::optional<double> failed_request_count(const Survey& survey) {
  const std::optional<uint64_t>& failed = request_totals(survey).failed;
  return count_if_known(failed.has_value(), failed.value_or(0));
}

// Where starts are not paired with stops, none is known to lack its stop.
std::optional<double> unfinished_request_count(const Survey& survey) {
  const RequestTotals& totals = request_totals(survey);
  const auto has_times = [](const ActivityRow& row) { return row.has_times(); };
  const uint64_t unfinished = totals.unfinished_requests();
  return count_if_known(
      unfinished > 0 || std::any_of(totals.endpoints.begin(), totals.endpoints.end(), has_times), unfinished);
}

template <double Latencies::*Percentile>
std::optional<double> request_latency(const Survey& survey) {
  const std::optional<Latencies>& latencies = request_totals(survey).latencies;
  return latencies ? std::optional((*latencies).*Percentile) : std::nullopt;
}

// Nothing if the window has none of that kind, which may not have been recorded.
std::optional<ChildTotals> dependency_sum(const Survey& survey, ActivityKind kind) {
  const auto& part = survey.part<RequestsPart>();
  const RequestTotals& totals = part.totals();
  if (!totals.has(kind)) return std::nullopt;
  if (!part.has_chosen_endpoints()) return totals.sum_of(kind);
  // Only activity ids tell for which request something was done.
  if (totals.endpoints.empty() || !part.evidence().has_ids) return std::nullopt;
  return totals.sum_within_endpoints(kind);
}

template <ActivityKind Kind, auto ChildTotals::*Amount>
std::optional<double> dependency_amount(const Survey& survey) {
  const std::optional<ChildTotals> sum = dependency_sum(survey, Kind);
  return sum ? std::optional(static_cast<double>((*sum).*Amount)) : std::nullopt;
}

std::optional<double> failed_call_count(const Survey& survey) {
  if (!request_totals(survey).tells_failed_calls) return std::nullopt;
  return dependency_amount<ActivityKind::outgoing, &ChildTotals::failures>(survey);
}

// The mean moves both when every request slows down and when a few do.
NamedAmounts mean_by_endpoint(const Survey& survey) {
  NamedAmounts amounts;
  for (const ActivityRow& row : request_totals(survey).endpoints) {
    if (!row.has_total()) continue;
    amounts.emplace_back(FrameName::of_label(row.name),
                         row.total_ms / static_cast<double>(row.durations_ms.size() + row.borrowed_ends));
  }
  return amounts;
}

}  // namespace

std::vector<Metric> request_metrics() {
  constexpr Unit ms = Unit::milliseconds;
  return {
      {"requests.count", "incoming requests that ended", Unit::count, true, request_count},
      {"requests.failed", "requests that threw, or ended in a 5xx", Unit::count, true, failed_request_count},
      {"requests.p50", "median time of a request", ms, false, request_latency<&Latencies::p50_ms>},
      {"requests.p99", "99th percentile of that time", ms, false, request_latency<&Latencies::p99_ms>},
      {"requests.unfinished", "requests still open at the end", Unit::count, true, unfinished_request_count},
      {"calls.count", "outgoing HTTP and gRPC calls", Unit::count, true,
       dependency_amount<ActivityKind::outgoing, &ChildTotals::count>},
      {"calls.failed", "those that failed", Unit::count, true, failed_call_count},
      {"db.count", "database statements", Unit::count, true,
       dependency_amount<ActivityKind::statement, &ChildTotals::count>},
      {"db.time", "their total time", ms, true,
       dependency_amount<ActivityKind::statement, &ChildTotals::total_ms>}};
}

Breakdown mean_time_by_endpoint() {
  return {"endpoints", "Endpoint, by the mean time of a request", Unit::milliseconds, mean_by_endpoint, false,
          false};
}

}  // namespace pvanalyze
