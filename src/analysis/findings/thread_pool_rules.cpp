// A thread pool with no free worker. The verdicts are those of thread_pool/thread_pool.h.
#include <fmt/format.h>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/thread_pool/thread_pool_subject.h"

namespace pvanalyze {
namespace {

std::string queue_evidence(const PoolReport& pool) {
  if (const std::optional<double> delay_ms = pool.events.queue_delay_ms.peak())
    return fmt::format(" Work waited for up to {:.0f} ms.", *delay_ms);
  const std::optional<double> length = pool.events.queue_length.peak();
  return length > 0.0 ? fmt::format(" The queue grew to {:.0f}.", *length) : "";
}

Findings find_starvation(const Survey& survey) {
  const std::vector<PoolReport>& pools = survey.part<ThreadPoolPart>().pools;
  if (pools.empty() || pools.front().starved != true) return {};
  const PoolReport& pool = pools.front();
  std::string evidence = pool.held_percent
                             ? fmt::format("No worker was free for {:.0f}% of the time", *pool.held_percent)
                             : fmt::format("The pool raised its goal to {} because they blocked",
                                           counted(pool.events.highest_goal, "worker"));
  std::optional<FrameName> place;
  if (!pool.sites.empty()) {
    place = place_of(survey, pool.sites.front().origins);
    const FrameName& blocker = place && place->is_handler() ? *place : pool.sites.front().name;
    evidence += fmt::format("; {} blocked them for {:.0f} ms", frame_in_evidence(blocker),
                            pool.sites.front().blocked_ms);
  }
  const std::optional<double> cost_ms = pool.held_percent ? std::optional(pool.blocked_ms) : std::nullopt;
  return {{evidence + "." + queue_evidence(pool), {"threadpool", "--top 1 --stacks"}, cost_ms, place}};
}

Findings find_saturation(const Survey& survey) {
  const std::vector<PoolReport>& pools = survey.part<ThreadPoolPart>().pools;
  if (pools.empty() || pools.front().saturated != true) return {};
  const PoolReport& pool = pools.front();
  return {{fmt::format("For {:.0f}% of the time no worker was free, and most were running.{}",
                       pool.saturated_percent.value_or(0), queue_evidence(pool)),
           {"cpustacks", "--top 10"},
           pool.saturated_ms}};
}

}  // namespace

std::vector<Rule> thread_pool_rules() {
  return {{.code = "threadPoolStarvation",
           .title = "Thread-pool starvation",
           .cure = "Await in place of .Result, .Wait() or blocking I/O. Raising ThreadPool.SetMinThreads "
                   "only buys time.",
           .find = find_starvation,
           .urgency = Urgency::stalls},
          {.code = "threadPoolSaturated",
           .title = "A saturated thread pool",
           .cure = "Spend less CPU on each piece of work, or add cores. More threads will not help.",
           .find = find_saturation,
           .symptom_of = {"hotMethod", "cpuThrottled"}}};
}

}  // namespace pvanalyze
