// Requests that wait long at one `await`, or for ever.
#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/heap/heap_subject.h"
#include "request_evidence.h"

namespace pvanalyze {
namespace {

constexpr Threshold long_await_threshold{100, 50};  // ms a request, and percent of the endpoint's time

// A request is overdue when it is older than this, and than any of its endpoint that ended.
constexpr double least_overdue_ms = 1000;
constexpr double overdue_factor = 4;  // and than so many times their p90
// Several must be overdue, or one for this long.
constexpr double lone_overdue_ms = 10'000;

std::string callee_text(const AwaitRow& await) {
  return await.callee ? " of " + frame_in_evidence(*await.callee) : "";
}

// Such a call has a finding of its own.
bool is_place_of_slow_call(const Survey& survey, const FrameName& place) {
  const std::vector<ActivityRow>& calls = survey.part<RequestsPart>().totals().outgoing;
  return std::any_of(calls.begin(), calls.end(), [&](const ActivityRow& call) {
    return place.line() && is_slow(call) && place_of_row(survey, call) == place;
  });
}

Findings find_long_awaits(const Survey& survey) {
  const auto& part = survey.part<RequestsPart>();
  Findings findings;
  for (const ActivityRow& row : part.totals().endpoints) {
    if (!is_slow(row)) continue;
    const std::vector<AwaitRow> awaits = part.places().rows_of(row.use.awaits);
    if (awaits.empty()) continue;
    const AwaitRow& await = awaits.front();
    // Parallel tasks wait at the same time.
    const double waited_ms = std::min(await.waited_ms, row.total_ms);
    const double percent = percent_of(waited_ms, row.total_ms);
    if (!long_await_threshold.is_reached(waited_ms / static_cast<double>(row.count), percent) ||
        is_place_of_slow_call(survey, await.place)) {
      continue;
    }
    const std::string share =
        await.waited_ms > row.total_ms ? "in parallel tasks" : fmt::format("{:.0f}% of its time", percent);
    findings.push_back(
        {fmt::format("{} ({}) waited {} at one await{}, {}.", endpoint_in_evidence(row.name),
                     latency_text(row), time_in_evidence(await.waited_ms), callee_text(await), share),
         look_at_endpoint(survey, row.name), within_window(survey, waited_ms), await.place, row.name});
  }
  return first_findings(findings);
}

// The requests of one endpoint that should have ended long ago.
struct Overdue {
  std::string endpoint;
  uint64_t count = 0;
  double oldest_ms = 0;
  double total_ms = 0;
  double awaiting_ms = 0;
  AwaitSums awaits;

  std::string text() const {
    return fmt::format("{} of {} never ended, the oldest after {:.1f} s", counted(count, "request"),
                       endpoint_in_evidence(endpoint), oldest_ms / 1000);
  }
};

// WebSockets, event streams, long polls and gRPC's streams stay open by design. The last have a dotted
// service.
bool may_be_stream(const Activity& request) {
  return request.name.starts_with("GET ") || request.name.starts_with("CONNECT ") ||
         request.path.substr(0, request.path.rfind('/')).find('.') != std::string::npos;
}

bool is_overdue(const Activity& request, const ActivityRow* ended) {
  const double age_ms = request.duration_ms.value_or(0);
  if (request.kind != ActivityKind::request || age_ms < least_overdue_ms) return false;
  if (ended == nullptr || !ended->latencies) return !may_be_stream(request);
  constexpr int switching_protocols = 101;
  return !ended->statuses.contains(switching_protocols) && age_ms > ended->latencies->max_ms &&
         age_ms > overdue_factor * ended->latencies->p90_ms &&
         // A stream that ended may have been only a short one.
         (!may_be_stream(request) || ended->latencies->p50_ms < long_duration_ms);
}

std::vector<Overdue> overdue_requests(const RequestTotals& totals) {
  HashMap<std::string_view, const ActivityRow*> endpoints;
  for (const ActivityRow& row : totals.endpoints) endpoints[row.name] = &row;
  OrderedMap<std::string, Overdue> by_endpoint;
  for (const Activity& request : totals.unfinished) {
    if (!is_overdue(request, endpoints[request.name])) continue;
    Overdue& overdue = by_endpoint[request.name];
    overdue.endpoint = request.name;
    ++overdue.count;
    overdue.oldest_ms = std::max(overdue.oldest_ms, request.duration_ms.value_or(0));
    overdue.total_ms += request.duration_ms.value_or(0);
    overdue.awaiting_ms += request.use.other_ms;
    add_awaits(overdue.awaits, request.use.awaits);
  }
  std::vector<Overdue> found;
  for (auto& [name, overdue] : by_endpoint) {
    if (overdue.count > 1 || overdue.oldest_ms >= lone_overdue_ms) found.push_back(std::move(overdue));
  }
  return found;
}

Findings find_stuck_awaits(const Survey& survey) {
  const auto& part = survey.part<RequestsPart>();
  Findings findings;
  for (const Overdue& overdue : overdue_requests(part.totals())) {
    const std::vector<AwaitRow> awaits = part.places().rows_of(overdue.awaits);
    if (awaits.empty()) continue;
    const AwaitRow& await = awaits.front();
    // A loop that awaits again and again is not stuck.
    if (await.unfinished == 0 || await.count > 2 * await.unfinished || await.waited_ms < overdue.total_ms / 2)
      continue;
    findings.push_back(
        {fmt::format("{}; {} still at one await{}.", overdue.text(),
                     await.unfinished == 1 ? "1 is" : grouped(await.unfinished) + " are", callee_text(await)),
         look_at_endpoint(survey, overdue.endpoint), within_window(survey, overdue.total_ms), await.place,
         overdue.endpoint});
  }
  return first_findings(findings);
}

bool waits_without_a_task(const Overdue& overdue, const RequestsPart& part) {
  constexpr double nearly_all = 0.9;
  const std::vector<AwaitRow> awaits = part.places().rows_of(overdue.awaits);
  return part.evidence().has_awaits && overdue.awaiting_ms >= nearly_all * overdue.total_ms &&
         std::all_of(awaits.begin(), awaits.end(), [](const AwaitRow& row) { return row.unfinished == 0; });
}

// Each method that waits has an object on the heap, whose type names it.
NextStep list_waiting_methods(ProcessId process) {
  return {"collect",
          snapshot_options(process, "waiting.nettrace") +
              " && pvanalyze heap waiting.nettrace --type AsyncStateMachineBox --top 5",
          NextStep::Reads::no_trace};
}

Findings find_unfinished_requests(const Survey& survey) {
  const auto& part = survey.part<RequestsPart>();
  Findings findings;
  // A request whose stop was lost looks the same.
  if (survey.pass().damage.lost_events > 0 || part.evidence().stray_stops > 0) return findings;
  for (const Overdue& overdue : overdue_requests(part.totals())) {
    Finding finding{.evidence = overdue.text() + ".",
                    .next = look_at_endpoint(survey, overdue.endpoint),
                    .cost_ms = within_window(survey, overdue.total_ms),
                    .endpoint = overdue.endpoint};
    if (waits_without_a_task(overdue, part)) {
      finding.evidence +=
          " No await of your code is seen to hold them. One on a Channel or a pipe leaves no event.";
      finding.cure =
          "A heap snapshot counts the methods that wait. Look for a queue that is full, or that nothing "
          "fills.";
      finding.next = list_waiting_methods(survey.processes().front().id);
    }
    findings.push_back(finding);
  }
  return first_findings(findings);
}

}  // namespace

std::vector<Rule> await_rules() {
  return {
      {.code = "longAwait",
       .title = "A long await",
       .cure = "Speed up what it waits for, or answer without it. If that is a semaphore, hold it for less "
               "time or let more in.",
       .find = find_long_awaits,
       .symptom_of = {"threadPoolStarvation", "threadPoolSaturated", "cpuThrottled", "repeatedStatement",
                      "slowConnection", "slowOutgoingCall", "failingOutgoingCall"},
       .replaced_by = {"connectionPoolExhausted", "slowStatement", "latencyOutliers"}},
      {.code = "stuckAwait",
       .title = "An await that never ends",
       .cure = "Look for a path on which nothing completes that task, and give the wait a timeout.",
       .find = find_stuck_awaits,
       .urgency = Urgency::fails,
       .symptom_of = {"deadlock", "stuckThreads", "threadPoolStarvation", "connectionPoolExhausted"}},
      {.code = "unfinishedRequests",
       .title = "Requests that never ended",
       .cure =
           "Find what they wait for. Record while it happens: a request that hung before leaves no events.",
       .find = find_unfinished_requests,
       .urgency = Urgency::fails,
       .symptom_of = {"stuckThreads", "threadPoolStarvation", "connectionPoolExhausted", "contention"},
       .replaced_by = {"stuckAwait", "deadlock"}}};
}

}  // namespace pvanalyze
