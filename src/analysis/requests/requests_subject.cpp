#include "pvanalyze/analysis/requests/requests_subject.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/requests/latency_table.h"
#include "pvanalyze/analysis/requests/requests_time_axis.h"

namespace pvanalyze {
namespace {

Fact requests_figure(const RequestTotals& totals) {
  std::string detail = "no activity ids, so no times";
  if (totals.latencies) {
    detail =
        fmt::format("median {:.1f} ms, p99 {:.1f} ms", totals.latencies->p50_ms, totals.latencies->p99_ms);
  } else if (totals.request_count == 0) {
    detail = "none ended";
  }
  if (totals.failed) detail += fmt::format(", {} failed", grouped(*totals.failed));
  if (!totals.unfinished.empty()) detail += fmt::format(", {} unfinished", grouped(totals.unfinished.size()));
  return {"Requests", grouped(totals.request_count), detail};
}

std::optional<double> request_count(const Survey& survey) {
  const RequestTotals& totals = survey.part<RequestsPart>().ranked.get();
  return totals.request_count > 0 ? std::optional(static_cast<double>(totals.request_count)) : std::nullopt;
}

std::optional<double> failed_request_count(const Survey& survey) {
  const std::optional<uint64_t>& failed = survey.part<RequestsPart>().ranked.get().failed;
  return failed ? std::optional(static_cast<double>(*failed)) : std::nullopt;
}

template <double Latencies::*Percentile>
std::optional<double> request_latency(const Survey& survey) {
  const std::optional<Latencies>& latencies = survey.part<RequestsPart>().ranked.get().latencies;
  return latencies ? std::optional((*latencies).*Percentile) : std::nullopt;
}

// The mean moves both when every request slows down and when a few do.
NamedAmounts mean_by_endpoint(const Survey& survey) {
  NamedAmounts amounts;
  for (const ActivityRow& row : survey.part<RequestsPart>().ranked.get().endpoints) {
    if (row.latencies)
      amounts.emplace_back(FrameName::of_label(row.name),
                           row.total_ms / static_cast<double>(row.durations_ms.size()));
  }
  return amounts;
}

class RequestsLane final : public LaneAnalyzer {
 public:
  explicit RequestsLane(LaneInputs& inputs)
      : window_(inputs.events.window()),
        buckets_(inputs.buckets),
        sums_(buckets_.count),
        tracker_(inputs.events, {.other_activities = false}, [this](const Activity& one) { add(one); }) {}

  std::vector<LaneBucket> finish(const PassReport& report) override {
    tracker_.finish(report.duration_ms);
    const bool tells_failures =
        std::any_of(sums_.begin(), sums_.end(), [](const Sum& sum) { return sum.has_outcome; });
    std::vector<LaneBucket> buckets;
    for (Sum& sum : sums_) {
      const std::optional<Latencies> latencies = latencies_of(sum.durations_ms);
      const auto latency = [&latencies](double Latencies::*member) {
        return latencies ? std::optional((*latencies).*member) : std::nullopt;
      };
      const auto failed = tells_failures ? std::optional(static_cast<double>(sum.failures)) : std::nullopt;
      buckets.push_back({.height = latency(&Latencies::max_ms).value_or(0),
                         .has_events = sum.count > 0,
                         .members = {{"count", sum.count},
                                     number_or_null("failed", failed),
                                     number_or_null("p50Ms", latency(&Latencies::p50_ms)),
                                     number_or_null("maxMs", latency(&Latencies::max_ms))},
                         .count = grouped(sum.count)});
    }
    return buckets;
  }

 private:
  struct Sum {
    uint64_t count = 0;
    uint64_t failures = 0;
    bool has_outcome = false;
    std::vector<float> durations_ms;
  };

  void add(const Activity& request) {
    if (request.kind != ActivityKind::request || request.is_unfinished || !window_.contains(request.start_ms))
      return;
    Sum& sum = sums_[buckets_.of(request.start_ms)];
    ++sum.count;
    if (request.has_failed()) ++sum.failures;
    sum.has_outcome = sum.has_outcome || request.status || request.threw;
    if (request.duration_ms) sum.durations_ms.push_back(static_cast<float>(*request.duration_ms));
  }

  const Window& window_;
  Buckets buckets_;
  std::vector<Sum> sums_;
  ActivityTracker tracker_;
};

}  // namespace

// In order: activity ids, and which thread is in which; requests; calls; the delay in the thread pool's
// queue; each request's status and route values. The last has "\n" as two characters.
constinit const Topic topics::requests{
    "requests",
    "request",
    "Microsoft-DotNETCore-SampleProfiler:0:5,Microsoft-Windows-DotNETRuntime:0x1C019:5,"
    "System.Threading.Tasks.TplEventSource:0x40080:4,Microsoft.AspNetCore.Hosting:0x0:4,System.Net.Http:0x0:"
    "4,"
    "System.Diagnostics.Eventing.FrameworkEventSource:0x2:5,"
    "Microsoft-Diagnostics-DiagnosticSource:0x802:4:FilterAndPayloadSpecs=\""
    "Microsoft.AspNetCore/Microsoft.AspNetCore.Hosting.EndRequest:-httpContext.Request.Path;"
    "httpContext.Response.StatusCode;Route=httpContext.Request.RouteValues.*Enumerate\\n"
    "Microsoft.AspNetCore/Microsoft.AspNetCore.Hosting.UnhandledException:-httpContext.Request.Path;"
    "httpContext.Response.StatusCode;Route=httpContext.Request.RouteValues.*Enumerate\"",
    "For the activities of an EventSource of your own, add its name to the providers.",
    is_any_of<libraries::HostRequestStart, libraries::KestrelRequestStart, libraries::HttpCallStart>,
    "PerfView collect /ThreadTime /Providers=*Microsoft.AspNetCore.Hosting,*System.Net.Http"};

std::string latency_text(const ActivityRow& row, std::string_view noun) {
  if (!row.latencies) return counted(row.count, noun);
  return fmt::format("{}, median {:.1f} ms, p99 {:.1f} ms", counted(row.count, noun), row.latencies->p50_ms,
                     row.latencies->p99_ms);
}

RequestsPart::RequestsPart(Survey& survey) : table({survey.window()}) {
  tracker.emplace(survey.events(), TrackingOptions{.other_activities = false},
                  [this](Activity& one) { table.add(one); });
}

void RequestsPart::finish(const Survey& survey) {
  tracker->finish(survey.pass().duration_ms);
  // Finding the percentiles takes a while, in which the other subjects can finish.
  ranked = std::async(survey.launch_policy(), [this] { return table.finish(); });
}

void RequestsPart::add_to_digest(const Survey& /*survey*/, Digest& digest) const {
  const RequestTotals& totals = ranked.get();
  if (totals.request_count > 0 || !totals.unfinished.empty())
    digest.figures.push_back(requests_figure(totals));
}

void RequestsPart::add_to_page(const Survey& /*survey*/, std::vector<PageSection>& sections) const {
  const RequestTotals& totals = ranked.get();
  if (!totals.endpoints.empty())
    sections.push_back({.title = "Endpoints", .table = latency_table("Endpoint", totals.endpoints)});
  if (!totals.outgoing.empty())
    sections.push_back({.title = "Outgoing calls", .table = latency_table("Call", totals.outgoing)});
}

Subject requests_subject() {
  constexpr Unit ms = Unit::milliseconds;
  return {.topic = &topics::requests,
          .commands = {"requests"},
          .profiles = {"requests"},
          .join = join_survey<RequestsPart>,
          .metrics = {{"requests.count", "incoming requests that ended", Unit::count, true, request_count},
                      {"requests.failed", "requests that threw, or ended in a 5xx", Unit::count, true,
                       failed_request_count},
                      {"requests.p50", "median time of a request", ms, false,
                       request_latency<&Latencies::p50_ms>},
                      {"requests.p99", "99th percentile of that time", ms, false,
                       request_latency<&Latencies::p99_ms>}},
          .breakdowns = {{"endpoints", "Endpoint, by the mean time of a request", ms, mean_by_endpoint, false,
                          false}},
          .lane = Lane{.name = "requests",
                       .make = make_lane<RequestsLane>,
                       .title = "Slowest ms",
                       .decimals = 1,
                       .count_title = "Reqs"},
          .time_axis = requests_on_time_axis,
          .signs = {{{std::string(libraries::hosting_provider), 0, 4}}},
          .is_rare = true};
}

}  // namespace pvanalyze
