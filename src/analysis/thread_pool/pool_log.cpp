#include "pvanalyze/analysis/thread_pool/pool_log.h"

#include <algorithm>

#include "pvanalyze/schema/libraries/counter_events.h"
#include "pvanalyze/schema/libraries/task_events.h"

namespace pvanalyze {

void PeakSeries::add(double time_ms, double value) {
  constexpr double step_ms = 10;
  if (peaks_.empty() || time_ms >= peaks_.back().time_ms + step_ms) return peaks_.push_back({time_ms, value});
  peaks_.back().value = std::max(peaks_.back().value, value);
}

std::optional<double> PeakSeries::peak() const {
  return by_bucket({}).front();
}

std::vector<std::optional<double>> PeakSeries::by_bucket(const Buckets& buckets) const {
  std::vector<std::optional<double>> highest(buckets.count);
  for (const auto& [time_ms, value] : peaks_) {
    std::optional<double>& entry = highest[buckets.of(time_ms)];
    entry = std::max(entry.value_or(value), value);
  }
  return highest;
}

uint64_t PoolEvents::adjustments_for(clr::AdjustmentReason reason) const {
  const auto found = adjustments.find(reason);
  return found == adjustments.end() ? 0 : found->second;
}

PoolLog::PoolLog(Dispatcher& events) : cores_(events) {
  events.on<clr::PoolWorkerCount>([this](const Event& event, const clr::PoolWorkerCount& count) {
    processes_[event.process].workers.add(event.time_ms, count.workers);
  });
  events.on<clr::PoolAdjustment>([this](const Event& event, const clr::PoolAdjustment& adjustment) {
    constexpr auto last_reason = clr::AdjustmentReason{255};
    PoolEvents& pool = processes_[event.process];
    ++pool.adjustments[std::min(adjustment.reason, last_reason)];
    pool.first_goal = pool.first_goal.value_or(adjustment.goal);
    pool.highest_goal = std::max(pool.highest_goal, adjustment.goal);
  });
  events.on<libraries::CounterValue>([this](const Event& event, const libraries::CounterValue& counter) {
    if (!counter.level) return;
    if (counter.name == "threadpool-queue-length" || counter.name == "dotnet.thread_pool.queue.length") {
      processes_[event.process].queue_length.add(event.time_ms, *counter.level);
    } else if (counter.name == "threadpool-thread-count" ||
               counter.name == "dotnet.thread_pool.thread.count") {
      processes_[event.process].workers.add(event.time_ms, *counter.level);
    }
  });
  follow_queue(events);
}

void PoolLog::follow_queue(Dispatcher& events) {
  events.on<libraries::WorkEnqueued>(
      [this](const Event& event, const libraries::WorkEnqueued& work) {
        // A task that is run by the thread that waits for it is never taken from the queue, and stays here.
        constexpr size_t most_items = 200'000;
        constexpr size_t most_repeats = 1000;
        if (queued_ms_.size() == most_items) queued_ms_.clear();
        std::vector<double>& times_ms = queued_ms_[WorkKey{event.process, work.work_id}];
        if (times_ms.size() == most_repeats) times_ms.clear();
        times_ms.push_back(event.time_ms);
      },
      whole_trace);
  events.on<libraries::WorkDequeued>(
      [this, &events](const Event& event, const libraries::WorkDequeued& work) {
        const auto found = queued_ms_.find(WorkKey{event.process, work.work_id});
        if (found == queued_ms_.end()) return;
        std::vector<double>& times_ms = found.value();
        if (events.window().contains(event.time_ms))
          processes_[event.process].queue_delay_ms.add(event.time_ms, event.time_ms - times_ms.front());
        times_ms.erase(times_ms.begin());
        if (times_ms.empty()) queued_ms_.erase(found);
      },
      whole_trace);
}

}  // namespace pvanalyze
