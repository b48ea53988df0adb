#include "pvanalyze/analysis/thread_pool/thread_pool.h"

#include <algorithm>
#include <tuple>

#include "pvanalyze/analysis/survey/threshold.h"
#include "pvanalyze/base/ranking.h"

namespace pvanalyze {
namespace {

constexpr Threshold held_threshold{500, 10};        // ms, and percent of the sampled time
constexpr Threshold saturated_threshold{1000, 50};  // the same
constexpr Threshold queued_threshold{500, 10};      // that much is enough if work is known to have waited
constexpr double long_queue_delay_ms = 250;
constexpr double long_queue = 10;
constexpr uint64_t many_blocking_adjustments = 10;
constexpr double gap_between_periods_ms = 250;

bool is_saturated_moment(const PoolMoment& moment) {
  return moment.is_full() && !moment.is_held();
}

bool is_held_moment(const PoolMoment& moment) {
  return moment.is_held();
}

bool had_long_queue(const PoolEvents& events) {
  return events.queue_delay_ms.peak() >= long_queue_delay_ms || events.queue_length.peak() >= long_queue;
}

// The pool adds a worker for each one that waits for a task, at first quickly.
bool grew_by_blocking(const PoolEvents& events) {
  return events.adjustments_for(clr::AdjustmentReason::cooperative_blocking) >= many_blocking_adjustments &&
         events.highest_goal >= 2 * uint64_t{events.first_goal.value_or(0)};
}

// Up to one worker for each core is made on demand. So a few blocked workers with no idle one beside them
// may only mean that nobody asked for more.
bool was_short_of_workers(const PoolReport& pool, uint32_t cores, bool (*test)(const PoolMoment&)) {
  std::optional<int32_t> first;
  int32_t most = 0;
  for (const PoolMoment& moment : pool.workers.moments) {
    if (!test(moment)) continue;
    first = first.value_or(moment.workers());
    most = std::max(most, moment.workers());
  }
  constexpr int32_t telling_growth = 4;
  return static_cast<uint32_t>(most) >= std::max(cores, 2U) || most >= first.value_or(0) + telling_growth ||
         had_long_queue(pool.events) || pool.events.adjustments_for(clr::AdjustmentReason::starvation) > 0;
}

std::vector<Window> periods_where(const std::vector<PoolMoment>& moments, bool (*test)(const PoolMoment&)) {
  std::vector<Window> periods;
  for (const PoolMoment& moment : moments) {
    if (!test(moment)) continue;
    if (periods.empty() || moment.begin_ms - periods.back().to_ms > gap_between_periods_ms)
      periods.push_back({std::max(0.0, moment.begin_ms)});
    periods.back().to_ms = moment.end_ms;
  }
  std::erase_if(periods, [](const Window& period) {
    return period.to_ms - period.from_ms < gap_between_periods_ms / 2;
  });
  return periods;
}

void judge_by_samples(PoolReport& pool, uint32_t cores) {
  for (const PoolMoment& moment : pool.workers.moments) {
    if (moment.is_held()) pool.held_ms += moment.length_ms();
    if (is_saturated_moment(moment)) pool.saturated_ms += moment.length_ms();
  }
  pool.held_percent = percent_of(pool.held_ms, pool.workers.sampled_ms);
  pool.saturated_percent = percent_of(pool.saturated_ms, pool.workers.sampled_ms);
  pool.starved = held_threshold.is_reached(pool.held_ms, *pool.held_percent) &&
                 was_short_of_workers(pool, cores, is_held_moment);
  const Threshold& needed = had_long_queue(pool.events) ? queued_threshold : saturated_threshold;
  pool.saturated = !*pool.starved && needed.is_reached(pool.saturated_ms, *pool.saturated_percent) &&
                   was_short_of_workers(pool, cores, is_saturated_moment);
  if (*pool.starved || *pool.saturated)
    pool.periods = periods_where(pool.workers.moments, *pool.starved ? is_held_moment : is_saturated_moment);
}

// Without a view of the idle workers, only the pool's own reaction can show starvation.
void judge_by_events(PoolReport& pool) {
  constexpr uint64_t several = 3;
  double running_ms = 0;
  for (const PoolMoment& moment : pool.workers.moments) running_ms += moment.running * moment.length_ms();
  const bool mostly_blocked = pool.blocked_ms >= held_threshold.size && pool.blocked_ms >= running_ms;
  if (grew_by_blocking(pool.events) ||
      (mostly_blocked && pool.events.adjustments_for(clr::AdjustmentReason::starvation) >= several)) {
    pool.starved = true;
    pool.saturated = false;
  }
}

bool lies_outside_core_library(const Frame& frame) {
  const std::string_view module = frame.name.module();
  return frame.name.kind() == FrameName::Kind::method && module != "System.Private.CoreLib" &&
         module != "mscorlib";
}

std::vector<BlockingSite> blocking_sites(const std::vector<OriginWeight>& blocked, CallSites& sites) {
  struct Sums {
    BlockingSite site;
    OrderedMap<FrameId, double> callees;
  };
  ProfileBuilder builder(sites.code(), Unit::milliseconds);
  const Profile& profile = builder.profile();
  OrderedMap<FrameId, Sums> by_method;
  for (const OriginWeight& entry : blocked) {
    const auto frames = profile.frames(builder.path_of(sites, entry.origin).value());
    // If the application's method was inlined, or there is none, the caller of the core library is next best.
    const auto innermost = [&](auto test) {
      return std::find_if(frames.rbegin(), frames.rend(),
                          [&](FrameId id) { return test(profile.frame(id)); });
    };
    auto method = innermost([](const Frame& frame) { return frame.is_application; });
    if (method == frames.rend()) method = innermost(lies_outside_core_library);
    if (method == frames.rend()) method = frames.rbegin();
    Sums& sums = by_method[*method];
    sums.site.blocked_ms += entry.weight.amount;
    sums.site.origins.push_back(entry);
    sums.callees[method == frames.rbegin() ? *method : *(method - 1)] += entry.weight.amount;
  }
  std::vector<BlockingSite> rows;
  for (auto& [method, sums] : by_method) {
    const auto callee = std::max_element(sums.callees.begin(), sums.callees.end(),
                                         [](const auto& a, const auto& b) { return a.second < b.second; });
    sums.site.name = profile.frame(method).name;
    sums.site.blocked_in = profile.frame(callee->first).name;
    rows.push_back(std::move(sums.site));
  }
  rank_by(rows, &BlockingSite::blocked_ms);
  return rows;
}

}  // namespace

std::vector<PoolBucket> PoolReport::over_time(const Buckets& buckets) const {
  const auto counts = events.workers.by_bucket(buckets);
  const auto delays = events.queue_delay_ms.by_bucket(buckets);
  const auto lengths = events.queue_length.by_bucket(buckets);
  std::vector<PoolBucket> rows;
  for (size_t i = 0; i < buckets.count; ++i)
    rows.push_back({.start_ms = buckets.start_ms(i),
                    .threads = counts[i],
                    .max_queue_delay_ms = delays[i],
                    .max_queue_length = lengths[i]});

  std::vector<double> covered_ms(buckets.count);
  const auto add = [](std::optional<double>& sum, double amount) { sum = sum.value_or(0) + amount; };
  for (const PoolMoment& moment : workers.moments) {
    for (size_t i = buckets.of(moment.begin_ms); i <= buckets.of(moment.end_ms); ++i) {
      const double time_ms =
          std::min(moment.end_ms, buckets.start_ms(i + 1)) - std::max(moment.begin_ms, buckets.start_ms(i));
      if (time_ms <= 0) continue;
      covered_ms[i] += time_ms;
      add(rows[i].running, moment.running * time_ms);
      add(rows[i].blocked, moment.blocked * time_ms);
      if (!held_percent) continue;
      add(rows[i].idle, moment.idle * time_ms);
      add(rows[i].held_percent, moment.is_held() ? 100 * time_ms : 0);
      rows[i].threads = std::max<double>(rows[i].threads.value_or(0), moment.workers());
    }
  }
  for (size_t i = 0; i < buckets.count; ++i) {
    for (auto* const mean : {&rows[i].running, &rows[i].blocked, &rows[i].idle, &rows[i].held_percent}) {
      if (*mean) **mean /= covered_ms[i];
    }
  }
  return rows;
}

std::vector<PoolReport> judge_thread_pools(const PoolLog& log, CpuSamples& samples, CallSites& sites,
                                           const TraceHeader& header) {
  OrderedMap<ProcessId, PoolReport> pools;
  for (const auto& [id, events] : log.processes()) pools[id].events = events;
  for (auto& [id, workers] : find_pool_workers(samples, sites)) {
    if (!workers.moments.empty() || !workers.blocked.empty()) pools[id].workers = std::move(workers);
  }

  std::vector<PoolReport> reports;
  for (auto& [id, pool] : pools) {
    pool.process = id;
    pool.max_threads = pool.events.workers.peak();
    pool.sites = blocking_sites(pool.workers.blocked, sites);
    for (const BlockingSite& site : pool.sites) pool.blocked_ms += site.blocked_ms;
    // A context switch tells of a wait only when it is over, so it never shows a worker that stays idle.
    if (pool.workers.shows_idle_workers &&
        (samples.basis() != CpuBasis::kernel_samples || samples.has_stored_waits())) {
      judge_by_samples(pool, log.cores().of(id).value_or(header.cpu_count));
      for (const PoolMoment& moment : pool.workers.moments)
        pool.max_threads = std::max<double>(pool.max_threads.value_or(0), moment.workers());
    } else {
      judge_by_events(pool);
    }
    reports.push_back(std::move(pool));
  }
  rank_by(reports, [](const PoolReport& pool) {
    return std::tuple(pool.starved == true, pool.saturated == true, pool.blocked_ms, pool.max_threads);
  });
  return reports;
}

}  // namespace pvanalyze
