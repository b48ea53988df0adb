#include "pvanalyze/analysis/thread_pool/thread_pool_subject.h"

#include <fmt/format.h>

#include "pvanalyze/schema/clr/thread_events.h"

namespace pvanalyze {
namespace {

Chart pool_chart(const PoolReport& pool, double from_ms, double length_ms) {
  constexpr uint32_t points = 200;
  Chart chart{"Workers",
              Chart::Kind::stacked_areas,
              "",
              from_ms,
              from_ms + length_ms,
              {},
              {{"running", {}, Chart::Tone::good},
               {"blocked", {}, Chart::Tone::bad},
               {"idle", {}, Chart::Tone::idle}}};
  for (const PoolBucket& bucket : pool.over_time({from_ms, length_ms / points, points})) {
    if (!bucket.running) continue;
    chart.times_ms.push_back(bucket.start_ms);
    chart.series[0].values.push_back(bucket.running);
    chart.series[1].values.push_back(bucket.blocked);
    chart.series[2].values.emplace_back(bucket.idle.value_or(0));
  }
  return chart;
}

std::optional<double> most_pool_threads(const Survey& survey) {
  std::optional<double> most;
  for (const PoolReport& pool : survey.part<ThreadPoolPart>().pools) most = std::max(most, pool.max_threads);
  return most;
}

class ThreadPoolLane final : public LaneAnalyzer {
 public:
  explicit ThreadPoolLane(LaneInputs& inputs)
      : inputs_(inputs), samples_(inputs.events, inputs.sites(), inputs.header), log_(inputs.events) {}

  std::vector<LaneBucket> finish(const PassReport& /*report*/) override {
    std::vector<PoolReport> pools = judge_thread_pools(log_, samples_, inputs_.sites(), inputs_.header);
    pools.resize(1);
    std::vector<LaneBucket> buckets;
    for (const PoolBucket& pool : pools.front().over_time(inputs_.buckets)) {
      buckets.push_back(
          {.height = pool.threads.value_or(0),
           .has_events = pool.running.has_value(),
           .members = {number_or_null("threads", pool.threads), number_or_null("running", pool.running),
                       number_or_null("blocked", pool.blocked),
                       number_or_null("maxQueueDelayMs", pool.max_queue_delay_ms)}});
    }
    return buckets;
  }

 private:
  LaneInputs& inputs_;
  CpuSamples samples_;
  PoolLog log_;
};

}  // namespace

// The keyword 0x10000 is the pool's.
constinit const Topic topics::thread_pool{
    "thread pool",
    "thread pool event",
    "Microsoft-DotNETCore-SampleProfiler:0:5,Microsoft-Windows-DotNETRuntime:0x14018:4",
    "",
    is_any_of<clr::PoolWorkerCount, clr::PoolAdjustment, clr::ThreadSample>,
    "PerfView collect /ThreadTime"};

void ThreadPoolPart::finish(const Survey& survey) {
  pools = judge_thread_pools(log, cpu.samples, cpu.sites, survey.header());
  if (!pools.empty() && pools.front().starved == true && !pools.front().workers.blocked.empty())
    blocked = build_profile(cpu.sites, pools.front().workers.blocked, Unit::milliseconds);
}

void ThreadPoolPart::add_to_digest(const Survey& /*survey*/, Digest& digest) const {
  if (pools.empty()) return;
  const PoolReport& pool = pools.front();
  if (pool.max_threads > 0.0) {
    digest.figures.push_back(
        {"Thread Pool", counted(static_cast<uint64_t>(to_integer(*pool.max_threads)), "worker"),
         pool.held_percent ? fmt::format("at most; held by blocking {:.0f}% of the time", *pool.held_percent)
                           : "at most"});
  }
}

void ThreadPoolPart::add_to_page(const Survey& survey, std::vector<PageSection>& sections) const {
  if (pools.empty()) return;
  Chart chart = pool_chart(pools.front(), survey.window().from_ms, survey.window_ms());
  if (!chart.times_ms.empty()) sections.push_back({"Thread pool", {std::move(chart)}});
  if (blocked)
    sections.push_back({.title = "Where the pool's workers were blocked", .flame_graph = &*blocked});
}

Subject thread_pool_subject() {
  return {.topic = &topics::thread_pool,
          .commands = {"threadpool"},
          .profiles = {"default", "requests"},
          .join = join_survey<ThreadPoolPart>,
          .metrics = {{"threadpool.threads.max", "most workers in the thread pool", Unit::count, false,
                       most_pool_threads}},
          .lane = Lane{.name = "threadpool", .make = make_lane<ThreadPoolLane>, .title = "Workers"},
          .is_rare = true};
}

}  // namespace pvanalyze
