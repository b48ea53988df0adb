#include "pvanalyze/record/probes/thread_waits.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "pvanalyze/base/ranking.h"
#include "pvanalyze/schema/collector/wait_events.h"

namespace pvanalyze::record {
namespace {

// So any second of a recording shows a thread that hangs.
constexpr std::chrono::seconds longest_wait_part{1};

}  // namespace

void ThreadWaits::add(Instant now, const CpuReading& reading, AddedEvents& events) {
  const Duration interval = now - now_.value_or(now);
  for (const uint32_t id : reading.ended_threads) {
    auto ended = threads_.extract(id);
    if (ended) write(ended.mapped(), *now_, ended.mapped().slept, events);
  }
  now_ = now;
  for (auto& [id, thread] : threads_) thread.slept += interval;
  for (const ThreadReading& changed : reading.changed_threads) {
    const auto [thread, is_new] = threads_.try_emplace(changed.thread, Thread{changed});
    if (!is_new) update(thread->second, changed, interval, events);
  }
  look_at_sleepers(interval);
  for (auto& [id, thread] : threads_) {
    if (thread.slept >= longest_wait_part) write(thread, now, thread.slept, events);
  }
}

// The wait that was seen last has ended somewhere in the interval. If the thread is in another one by now,
// the two share what it slept.
void ThreadWaits::update(Thread& thread, const ThreadReading& reading, Duration interval,
                         AddedEvents& events) {
  const ThreadReading before = std::exchange(thread.reading, reading);
  const Duration awake(
      static_cast<int64_t>(reading.cpu_ns + reading.ready_ns - before.cpu_ns - before.ready_ns));
  thread.slept -= awake;
  const Duration slept_lately = std::max(interval - awake, Duration(0));
  const Duration of_next_wait = reading.is_runnable() ? Duration(0) : slept_lately / 2;
  write(thread, *now_ - interval + slept_lately - of_next_wait, thread.slept - of_next_wait, events);
  thread.stack = {};
}

// A look costs some tens of microseconds, so those with the most time to account for come first.
void ThreadWaits::look_at_sleepers(Duration interval) {
  std::vector<Thread*> unseen;
  for (auto& [id, thread] : threads_) {
    if (!thread.stack && thread.slept > Duration(0)) unseen.push_back(&thread);
  }
  rank_by(unseen, [](const Thread* thread) { return thread->slept; });
  double looks_left = std::ceil(most_looks_a_second_ * std::chrono::duration<double>(interval).count());
  for (Thread* const thread : unseen) {
    if (looks_left <= 0) return;
    thread->stack = look_(thread->reading);
    thread->seen = *now_;
    if (thread->stack) --looks_left;
  }
}

void ThreadWaits::end_all(AddedEvents& events) {
  for (auto& [id, thread] : threads_) {
    write(thread, *now_, thread.slept, events);
    thread.stack = {};
  }
}

void ThreadWaits::write(Thread& thread, Instant end, Duration duration, AddedEvents& events) {
  if (!thread.stack || duration <= Duration(0)) return;
  thread.slept -= duration;
  const Duration seen_ago = std::max<Duration>(end - thread.seen, Duration(0));
  const collector::ThreadWaited wait{.duration_ns = static_cast<uint64_t>(duration.count()),
                                     .seen_ago_ns = static_cast<uint64_t>(seen_ago.count())};
  events.add(end, wait, {thread.reading.thread, thread.stack()});
}

}  // namespace pvanalyze::record
