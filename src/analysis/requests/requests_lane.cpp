#include "pvanalyze/analysis/requests/requests_lane.h"

#include <algorithm>

#include "pvanalyze/analysis/requests/activity_rows.h"
#include "pvanalyze/analysis/requests/activity_tracker.h"

namespace pvanalyze {
namespace {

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
    if (request.duration_ms && !request.has_borrowed_end)
      sum.durations_ms.push_back(static_cast<float>(*request.duration_ms));
  }

  const Window& window_;
  Buckets buckets_;
  std::vector<Sum> sums_;
  ActivityTracker tracker_;
};

}  // namespace

Lane requests_lane() {
  return {.name = "requests",
          .make = make_lane<RequestsLane>,
          .title = "Slowest ms",
          .decimals = 1,
          .count_title = "Reqs"};
}

}  // namespace pvanalyze
