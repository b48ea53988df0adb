// Endpoints that are slow, always or now and then, or that fail.
#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/cpu/cpu_subject.h"
#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/requests/request_places.h"
#include "pvanalyze/base/sql_text.h"
#include "request_evidence.h"

namespace pvanalyze {
namespace {

constexpr uint64_t fewest_requests_for_outliers = 50;
constexpr double most_outliers_percent = 5;
constexpr double outlier_factor = 10;  // their mean, against the endpoint's p90

struct Explanation {
  std::string words;  // to follow "mostly"
  std::optional<FrameName> place;
};

Explanation explain_thread_time(const TimeUse& use, double thread_ms, const Survey& survey) {
  const auto& part = survey.part<RequestsPart>();
  const std::optional<Profile>& running = survey.part<CpuPart>().running;
  const double sample_ms = amount_in(running).value_or(0) / std::max(1.0, samples_in(running).value_or(0));
  const std::vector<HeavyFrame> frames = heavy_frames(
      survey, thread_time_stacks(use, part.evidence().time, survey.processes().front().id, sample_ms));
  if (frames.empty() || frames.front().amount < thread_ms / 3) return {"kept a thread busy or blocked"};
  return {"kept a thread in " + frames.front().words, frames.front().place};
}

// What took at least half of that time, if anything did.
std::optional<Explanation> explain_time(const TimeUse& use, double total_ms, const Survey& survey) {
  const double half_ms = total_ms / 2;
  double thread_ms = use.unsampled_ms;
  for (const auto& [site, time_ms] : use.sampled_ms) thread_ms += time_ms;
  if (use.gc_pause_ms >= half_ms) return Explanation{"stood still for GCs"};
  if (use.lock_wait_ms >= half_ms) return Explanation{"waited for a lock"};
  if (thread_ms >= half_ms) return explain_thread_time(use, thread_ms, survey);
  const std::vector<AwaitRow> awaits = survey.part<RequestsPart>().places().rows_of(use.awaits);
  if (awaits.empty() || awaits.front().waited_ms < half_ms) return std::nullopt;
  const AwaitRow& await = awaits.front();
  return Explanation{await.callee ? "awaited " + frame_in_evidence(*await.callee) : "waited at one await",
                     await.place};
}

// The call or statement that has at least half of the endpoint's time, or null. A span may be around it all.
const ChildTotals* main_dependency(const ActivityRow& row) {
  const auto child = std::find_if(row.children.begin(), row.children.end(),
                                  [](const ChildTotals& one) { return one.kind != ActivityKind::other; });
  return child != row.children.end() && !child->has_foreign_time && child->total_ms >= row.total_ms / 2
             ? &*child
             : nullptr;
}

// Its own finding then says it all.
bool is_explained_by(const ChildTotals& dependency, const RequestTotals& totals) {
  return is_repeated_statement(dependency) ||
         (dependency.kind == ActivityKind::connection_wait && has_exhausted_pool(totals));
}

Explanation explain_endpoint(const ActivityRow& row, const Survey& survey) {
  const ChildTotals* const dependency = main_dependency(row);
  if (dependency == nullptr) return explain_time(row.use, row.total_ms, survey).value_or(Explanation());
  const std::string what = dependency->kind == ActivityKind::connection_wait
                               ? "a database connection"
                               : brief_statement(dependency->name, 2 * evidence_name_room);
  return {"waited for " + what, survey.part<RequestsPart>().places().place_of(dependency->where)};
}

Findings find_slow_endpoints(const Survey& survey) {
  const auto& part = survey.part<RequestsPart>();
  Findings findings;
  for (const ActivityRow& row : part.totals().endpoints) {
    const ChildTotals* const dependency = main_dependency(row);
    if (!is_slow(row) || (dependency != nullptr && is_explained_by(*dependency, part.totals()))) continue;
    const auto [words, place] = explain_endpoint(row, survey);
    findings.push_back({fmt::format("{}: {}{}.", endpoint_in_evidence(row.name), latency_text(row),
                                    words.empty() ? "" : "; it mostly " + words),
                        look_at_endpoint(survey, row.name), within_window(survey, row.total_ms), place,
                        row.name});
  }
  return first_findings(findings);
}

bool has_outliers(const ActivityRow& row) {
  const LongActivities& slow = row.long_ones;
  if (!row.latencies || row.is_overflow || row.count < fewest_requests_for_outliers) return false;
  // One alone may be a hiccup of the machine.
  if (slow.count < 2 && slow.total_ms < warm_up_ms) return false;
  return percent_of(static_cast<double>(slow.count), static_cast<double>(row.count)) <=
             most_outliers_percent &&
         slow.total_ms / static_cast<double>(slow.count) >= outlier_factor * row.latencies->p90_ms;
}

Findings find_outliers(const Survey& survey) {
  const auto& part = survey.part<RequestsPart>();
  Findings findings;
  for (const ActivityRow& row : part.totals().endpoints) {
    if (!has_outliers(row)) continue;
    const LongActivities& slow = row.long_ones;
    const std::optional<Explanation> why = explain_time(slow.use, slow.total_ms, survey);
    findings.push_back(
        {fmt::format("{}: {} of {} took {:.0f} ms on average, against a median of {:.1f} ms.{}",
                     endpoint_in_evidence(row.name), grouped(slow.count), counted(row.count, "request"),
                     slow.total_ms / static_cast<double>(slow.count), row.latencies->p50_ms,
                     why ? fmt::format(" Those mostly {}.", why->words) : ""),
         look_at_endpoint(survey, row.name), within_window(survey, slow.total_ms),
         why ? why->place : std::nullopt, row.name});
  }
  return first_findings(findings);
}

Findings find_failing_endpoints(const Survey& survey) {
  Findings findings;
  for (const ActivityRow& row : survey.part<RequestsPart>().totals().endpoints) {
    if (row.is_overflow || !fails_often(row.failures, row.count)) continue;
    findings.push_back(
        {.evidence = fmt::format("{} failed in {}.", endpoint_in_evidence(row.name),
                                 share_text(row.failures, row.count, "request")),
         .next = look_at_endpoint(survey, row.name),
         .cost_ms = within_window(survey, static_cast<double>(row.failures) * nominal_failure_ms),
         .endpoint = row.name});
  }
  return first_findings(findings);
}

}  // namespace

std::vector<Rule> request_rules() {
  return {{.code = "slowEndpoint",
           .title = "A slow endpoint",
           .cure = "Find the await, statement or method that has most of its time.",
           .find = find_slow_endpoints,
           .symptom_of = {"deadlock", "stuckThreads", "threadPoolStarvation", "connectionPoolExhausted",
                          "repeatedStatement", "slowConnection", "connectionChurn", "slowOutgoingCall",
                          "failingOutgoingCall", "hotMethod", "contention", "gcPausedShare"},
           .replaced_by = {"slowStatement", "longAwait", "latencyOutliers"}},
          {.code = "latencyOutliers",
           .title = "A few very slow requests",
           .cure = "Move rare work, such as filling a cache, out of the request, or give the wait a timeout.",
           .find = find_outliers,
           .symptom_of = {"threadPoolStarvation", "connectionPoolExhausted", "gcLongPauses", "cpuThrottled"}},
          {.code = "failingEndpoint",
           .title = "A failing endpoint",
           .cure = "Look at what it throws, and at the calls that it makes.",
           .find = find_failing_endpoints,
           .symptom_of = {"connectionPoolExhausted", "failingOutgoingCall"}}};
}

}  // namespace pvanalyze
