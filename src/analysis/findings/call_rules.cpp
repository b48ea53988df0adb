// Outgoing calls that are slow or fail, and the connections beneath them.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/requests/endpoint_names.h"
#include "request_evidence.h"

namespace pvanalyze {
namespace {

constexpr Threshold slow_connection_threshold{100, 50};  // ms a call, and percent of the calls' time
constexpr Threshold churn_threshold{10, 50};  // needless connections, and percent of a host's calls
constexpr double least_churn_a_second = 0.2;  // as an idle connection is closed after a minute

bool waits_for_connections(const ActivityRow& row) {
  const Overheads& overheads = row.overheads;
  // The first call to a host always does.
  return !row.is_overflow && overheads.queued_calls > 1 &&
         slow_connection_threshold.is_reached(overheads.queued_ms / static_cast<double>(row.count),
                                              percent_of(overheads.queued_ms, row.total_ms));
}

Findings find_slow_calls(const Survey& survey) {
  Findings findings;
  for (const ActivityRow& row : survey.part<RequestsPart>().totals().outgoing) {
    if (!is_slow(row) || waits_for_connections(row)) continue;
    findings.push_back({fmt::format("{}: {}.", endpoint_in_evidence(row.name), latency_text(row)),
                        look_at_endpoint(survey, row.name), within_window(survey, row.total_ms),
                        place_of_row(survey, row), row.callers.size() == 1 ? row.callers.front().name : ""});
  }
  return first_findings(findings);
}

// Like HTTP's 4xx, these of gRPC's statuses are an answer to the caller, and no fault of the service.
bool is_grpc_answer(int status) {
  constexpr std::array answers{1, 3, 5, 6, 9, 11};
  return std::find(answers.begin(), answers.end(), status) != answers.end();
}

// If the process calls itself, that endpoint's finding says it all.
bool goes_to_failing_endpoint(const ActivityRow& call, const std::vector<ActivityRow>& endpoints) {
  const auto path_of = [](std::string_view name) {
    return name.substr(std::min(name.find('/'), name.size()));
  };
  const bool is_local =
      call.name.starts_with("127.") || call.name.starts_with("localhost") || call.name.starts_with("[::1]");
  return is_local && std::any_of(endpoints.begin(), endpoints.end(), [&](const ActivityRow& endpoint) {
           return fails_often(endpoint.failures, endpoint.count) &&
                  fits_route(path_of(call.name), path_of(endpoint.name));
         });
}

Findings find_failing_calls(const Survey& survey) {
  const RequestTotals& totals = survey.part<RequestsPart>().totals();
  Findings findings;
  for (const ActivityRow& row : totals.outgoing) {
    uint64_t failures = row.failures;
    std::pair<uint64_t, int> commonest;
    for (const auto& [status, count] : row.statuses) {
      if (is_grpc_answer(status)) {
        failures -= count;
      } else if (is_failure(status)) {
        commonest = std::max(commonest, {count, status});
      }
    }
    if (row.is_overflow || !fails_often(failures, row.count) ||
        goes_to_failing_endpoint(row, totals.endpoints))
      continue;
    const uint64_t retries = row.overheads.retries;
    findings.push_back(
        {fmt::format("{} failed in {}, mostly with {}{}.", endpoint_in_evidence(row.name),
                     share_text(failures, row.count, "call"),
                     2 * commonest.first >= failures ? status_text(commonest.second) : "no response",
                     retries > 0 ? fmt::format("; {} tried again",
                                               retries == 1 ? "1 was" : grouped(retries) + " were")
                                 : ""),
         look_at_endpoint(survey, row.name),
         within_window(survey, static_cast<double>(failures) * nominal_failure_ms),
         place_of_row(survey, row)});
  }
  return first_findings(findings);
}

// Since .NET 9 the steps of making a connection are spans.
std::string slowest_step_of_connecting(const ActivityRow& call, const std::vector<ActivityRow>& spans) {
  struct Step {
    std::string_view span;
    std::string_view words;
  };
  constexpr auto steps =
      std::to_array<Step>({{"Experimental.System.Net.NameResolution/DnsLookup", "DNS"},
                           {"Experimental.System.Net.Sockets/Connect", "connecting"},
                           {"Experimental.System.Net.Security/TlsHandshake", "the TLS handshake"}});
  const double wait_ms = call.overheads.queued_ms / static_cast<double>(call.overheads.queued_calls);
  for (const ActivityRow& span : spans) {
    for (const Step& step : steps) {
      if (span.name == step.span && span.latencies && span.latencies->p50_ms >= wait_ms / 2)
        return fmt::format(" Most of that is {}, with a median of {:.0f} ms.", step.words,
                           span.latencies->p50_ms);
    }
  }
  return "";
}

Findings find_slow_connections(const Survey& survey) {
  const RequestTotals& totals = survey.part<RequestsPart>().totals();
  Findings findings;
  for (const ActivityRow& row : totals.outgoing) {
    if (!waits_for_connections(row)) continue;
    const Overheads& overheads = row.overheads;
    const bool are_new = 2 * overheads.connections >= overheads.queued_calls;
    findings.push_back(
        {fmt::format("{}: {} waited {:.0f} ms on average for {} connection, {:.0f}% of the calls' time.{}",
                     endpoint_in_evidence(row.name), counted(overheads.queued_calls, "call"),
                     overheads.queued_ms / static_cast<double>(overheads.queued_calls),
                     are_new ? "a new" : "a", percent_of(overheads.queued_ms, row.total_ms),
                     are_new ? slowest_step_of_connecting(row, totals.others) : ""),
         look_at_endpoint(survey, row.name), within_window(survey, overheads.queued_ms),
         place_of_row(survey, row), "",
         are_new ? "" : "If MaxConnectionsPerServer is set, raise it. Else make fewer calls at once."});
  }
  return first_findings(findings);
}

Findings find_connection_churn(const Survey& survey) {
  struct Host {
    uint64_t calls = 0;
    Overheads overheads;
    const ActivityRow* worst = nullptr;
  };
  OrderedMap<std::string, Host> hosts;
  for (const ActivityRow& row : survey.part<RequestsPart>().totals().outgoing) {
    if (row.is_overflow) continue;
    Host& host = hosts[row.name.substr(0, row.name.find('/'))];
    host.calls += row.count;
    host.overheads += row.overheads;
    if (host.worst == nullptr || row.overheads.connections > host.worst->overheads.connections)
      host.worst = &row;
  }
  Findings findings;
  for (const auto& [name, host] : hosts) {
    const auto surplus = static_cast<double>(host.overheads.surplus_connections);
    if (!churn_threshold.is_reached(surplus, percent_of(surplus, static_cast<double>(host.calls))) ||
        survey.per_second(surplus) < least_churn_a_second) {
      continue;
    }
    findings.push_back({fmt::format("{} to {} made {}, and waited {} for them. Each also keeps one of the "
                                    "machine's ports for a while.",
                                    counted(host.calls, "call"), endpoint_in_evidence(name),
                                    counted(host.overheads.connections, "new connection"),
                                    time_in_evidence(host.overheads.queued_ms)),
                        look_at_endpoint(survey, name), within_window(survey, host.overheads.queued_ms),
                        place_of_row(survey, *host.worst)});
  }
  return first_findings(findings);
}

}  // namespace

std::vector<Rule> call_rules() {
  return {{.code = "slowOutgoingCall",
           .title = "A slow outgoing call",
           .cure = "Record that service. Until it is faster, cache its answers or call it in parallel.",
           .find = find_slow_calls,
           .symptom_of = {"threadPoolStarvation"}},
          {.code = "failingOutgoingCall",
           .title = "A failing outgoing call",
           .cure = "Look at that service's errors. Each retry adds its delay to the request.",
           .find = find_failing_calls},
          {.code = "slowConnection",
           .title = "Calls wait for a connection",
           .cure = "Keep connections open, with one HttpClient for all calls.",
           .find = find_slow_connections,
           .symptom_of = {"connectionChurn", "threadPoolStarvation"}},
          {.code = "connectionChurn",
           .title = "A new connection for each call",
           .cure = "Share one HttpClient, or use IHttpClientFactory.",
           .find = find_connection_churn,
           .urgency = Urgency::grows}};
}

}  // namespace pvanalyze
