#include "pvanalyze/analysis/requests/time_splitter.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/schema/clr/allocation_events.h"
#include "pvanalyze/schema/clr/gc_events.h"
#include "pvanalyze/schema/clr/thread_events.h"
#include "pvanalyze/schema/collector/sampler_events.h"
#include "pvanalyze/schema/kernel/thread_events.h"
#include "pvanalyze/schema/libraries/task_events.h"

namespace pvanalyze {
namespace {

constexpr double long_visit_ms = 100;
constexpr size_t most_long_waits = 100'000;

auto find_worker(ActivityClock& clock, ThreadKey thread) {
  return std::find_if(clock.workers.begin(), clock.workers.end(),
                      [thread](const ActivityClock::Worker& worker) { return worker.thread == thread; });
}

bool lies_within(const OpenActivity* inner, const OpenActivity& outer) {
  while (inner != nullptr && inner != &outer) inner = inner->parent.get();
  return inner != nullptr;
}

}  // namespace

TimeSplitter::TimeSplitter(Dispatcher& events, const OpenActivities& open, CallSites* sites,
                           bool keeps_visits)
    : open_(open), keeps_visits_(keeps_visits) {
  follow_threads(events);
  if (sites == nullptr) return;
  follow_pauses(events);
  follow_locks(events);
  follow_samples(events, *sites);
  follow_allocations(events);
}

void TimeSplitter::follow_threads(Dispatcher& events) {
  events.on<libraries::SetActivityId>(
      [this](const Event& event, const libraries::SetActivityId& set) {
        evidence_.following = ThreadFollowing::exact;
        move_thread(event, open_.nearest(event.process, Guid::from(set.new_id)));
      },
      whole_trace);
  events.on<libraries::TaskWaitBegin>(
      [this](const Event& event, const libraries::TaskWaitBegin& wait) {
        if (evidence_.following == ThreadFollowing::exact || !wait.is_await()) return;
        const OpenActivityPtr& opened = activity_of(event);
        if (!opened) return;
        evidence_.following = ThreadFollowing::by_awaits;
        awaiting_[TaskKey{event.process, wait.task}] = opened;
        move_thread(event, nullptr);
      },
      all_with_ids);
  events.on<libraries::TaskWaitEnd>(
      [this](const Event& event, const libraries::TaskWaitEnd& end) {
        const auto found = awaiting_.find(TaskKey{event.process, end.task});
        if (found == awaiting_.end()) return;
        if (evidence_.following == ThreadFollowing::by_awaits) move_thread(event, found->second);
        awaiting_.erase(found);
      },
      whole_trace);
  events.on<libraries::TaskContinuationComplete>(
      [this](const Event& event, const libraries::TaskContinuationComplete& /*complete*/) {
        if (evidence_.following == ThreadFollowing::by_awaits) move_thread(event, nullptr);
      },
      whole_trace);
}

// The sampler stops the threads too, even while a GC holds them. That is no pause.
void TimeSplitter::follow_pauses(Dispatcher& events) {
  events.on<clr::SuspendBegin>(
      [this](const Event& event, const clr::SuspendBegin& begin) {
        evidence_.has_pauses = true;
        Pauses& pauses = pauses_[event.process];
        if (begin.reason != clr::SuspendReason::for_gc &&
            begin.reason != clr::SuspendReason::for_gc_preparation) {
          pauses.sampler = event.thread;
        } else if (!pauses.begin_ms) {
          pauses.begin_ms = event.time_ms;
        }
      },
      whole_trace);
  events.on<clr::RestartBegin>(
      [this](const Event& event, const clr::RestartBegin& /*begin*/) {
        Pauses& pauses = pauses_[event.process];
        if (pauses.sampler == event.thread) return;
        pauses.end_at(event.time_ms);
        pauses.restarter = event.thread;
      },
      whole_trace);
  events.on<clr::RestartEnd>(
      [this](const Event& event, const clr::RestartEnd& /*end*/) {
        Pauses& pauses = pauses_[event.process];
        if (pauses.sampler == event.thread) return pauses.sampler.reset();
        if (pauses.restarter == event.thread) return pauses.restarter.reset();
        pauses.end_at(event.time_ms);
      },
      whole_trace);
}

void TimeSplitter::follow_locks(Dispatcher& events) {
  events.on<clr::ContentionStart>(
      [this](const Event& event, const clr::ContentionStart& /*start*/) {
        evidence_.has_lock_waits = true;
        end_lock_wait(event);  // The end of the last one may have been lost.
        OpenActivityPtr& waiter = threads_[event.thread_key()].waiting_for_lock;
        waiter = activity_of(event);
        for_each_enclosing(waiter.get(), [&](OpenActivity& opened) {
          advance(opened, event.time_ms);
          ++opened.clock.lock_waits;
        });
      },
      all_with_ids);
  events.on<clr::ContentionStop>(
      [this](const Event& event, const clr::ContentionStop& /*stop*/) { end_lock_wait(event); }, whole_trace);
}

void TimeSplitter::follow_samples(Dispatcher& events, CallSites& sites) {
  constexpr Interest all_stacks{Delivery::with_stack, Scope::whole_trace};
  events.on<clr::ThreadSample>(
      [this, &sites](const Event& event, const clr::ThreadSample& /*sample*/) { add_sample(event, sites); },
      all_stacks);
  const auto add_kernel_sample = [this, &sites](const Event& event) {
    evidence_.has_kernel_samples = true;
    const ThreadState* const thread = threads_.find(event.thread_key());
    const bool is_in_gc = pauses_[event.process].begin_ms.has_value();  // That time is the pause's.
    if (thread == nullptr || is_in_gc) return;
    thread->count_in_begun(event, sites);
    for_each_enclosing(thread->current.get(), [&](OpenActivity& opened) {
      ++opened.activity.use.kernel_samples[sites.origin_of(event).site];
    });
  };
  events.subscribe([=](const EventType& type) -> std::optional<Dispatcher::Subscription> {
    if (!clr::is_machine_cpu_sample(type) && !kernel::Sample::matches(type) &&
        !collector::KernelSample::matches(type))
      return std::nullopt;
    return Dispatcher::Subscription{add_kernel_sample, all_stacks};
  });
  stored_waits_.emplace(events, Delivery::with_stack,
                        [this, &sites](const Event& event, double from_ms, double /*to_ms*/) {
                          add_long_wait(event, from_ms, sites);
                        });
}

void TimeSplitter::follow_allocations(Dispatcher& events) {
  events.on<clr::AllocationTickAmounts>(
      [this](const Event& event, const clr::AllocationTickAmounts& tick) {
        evidence_.has_allocation_ticks = true;
        for_each_enclosing(activity_of(event).get(), [&tick](OpenActivity& opened) {
          opened.activity.use.tick_bytes += std::max(0.0, tick.bytes());
        });
      },
      all_with_ids);
  events.on<clr::AllocationSampled>(
      [this](const Event& event, const clr::AllocationSampled& sample) {
        evidence_.has_allocation_samples = true;
        for_each_enclosing(activity_of(event).get(), [&sample](OpenActivity& opened) {
          opened.activity.use.sampled_bytes += sample.bytes();
        });
      },
      all_with_ids);
}

const OpenActivityPtr& TimeSplitter::activity_of(const Event& event) const {
  return open_.nearest(event.process, event.context->activity);
}

void TimeSplitter::advance(OpenActivity& opened, double time_ms) {
  ActivityClock& clock = opened.clock;
  TimeUse& use = opened.activity.use;
  if (time_ms <= clock.read_ms) return;
  const double passed_ms = time_ms - std::exchange(clock.read_ms, time_ms);
  const double paused_ms = pauses_[opened.activity.process].total_at(time_ms);
  const double pause_ms =
      std::clamp(paused_ms - std::exchange(clock.read_paused_ms, paused_ms), 0.0, passed_ms);
  const double rest_ms = passed_ms - pause_ms;
  use.gc_pause_ms += pause_ms;
  if (clock.lock_waits > 0) {
    use.lock_wait_ms += rest_ms;
  } else if (!clock.workers.empty()) {
    for (ActivityClock::Worker& worker : clock.workers)
      worker.pending_ms += rest_ms / static_cast<double>(clock.workers.size());
  } else if (clock.open_calls > 0) {
    use.outgoing_ms += rest_ms;
  } else {
    (clock.open_children > 0 ? use.child_ms : use.other_ms) += rest_ms;
  }
}

void TimeSplitter::move_thread(const Event& event, const OpenActivityPtr& to) {
  const ThreadKey thread = event.thread_key();
  OpenActivityPtr& current = threads_[thread].current;
  if (current == to) return;
  for_each_enclosing(current.get(), [&](OpenActivity& opened) {
    const auto worker = find_worker(opened.clock, thread);
    if (worker == opened.clock.workers.end() || lies_within(to.get(), opened)) return;
    advance(opened, event.time_ms);
    release(opened, *worker, event.time_ms);
    opened.clock.workers.erase(worker);
  });
  for_each_enclosing(to.get(), [&](OpenActivity& opened) {
    if (find_worker(opened.clock, thread) != opened.clock.workers.end()) return;
    advance(opened, event.time_ms);
    opened.clock.workers.push_back({thread, event.time_ms});
  });
  current = to;
}

// The time after a thread's last sample goes as that sample did.
void TimeSplitter::release(OpenActivity& opened, const ActivityClock::Worker& worker, double time_ms) {
  TimeUse& use = opened.activity.use;
  (worker.last_site ? use.sampled_ms[*worker.last_site] : use.unsampled_ms) += worker.pending_ms;
  if (keeps_visits_) opened.activity.visits.push_back({worker.thread, worker.since_ms, time_ms});
  if (time_ms - worker.since_ms < long_visit_ms) return;
  use.add_long_visit({worker.thread, worker.since_ms, time_ms});
  threads_[worker.thread].long_visit_end_ms = time_ms;
}

void TimeSplitter::end_lock_wait(const Event& event) {
  const OpenActivityPtr waiter = std::exchange(threads_[event.thread_key()].waiting_for_lock, nullptr);
  for_each_enclosing(waiter.get(), [&](OpenActivity& opened) {
    advance(opened, event.time_ms);
    --opened.clock.lock_waits;
  });
}

// A sample decides for the time since the one before it.
void TimeSplitter::add_sample(const Event& event, CallSites& sites) {
  const ThreadState* const thread = threads_.find(event.thread_key());
  if (thread == nullptr) return;
  thread->count_in_begun(event, sites);
  if (thread->waiting_for_lock) return;
  for_each_enclosing(thread->current.get(), [&](OpenActivity& opened) {
    const auto worker = find_worker(opened.clock, event.thread_key());
    if (worker == opened.clock.workers.end()) return;
    advance(opened, event.time_ms);
    worker->last_site = sites.origin_of(event).site;
    opened.activity.use.sampled_ms[*worker->last_site] += std::exchange(worker->pending_ms, 0.0);
  });
}

void TimeSplitter::ThreadState::count_in_begun(const Event& sample, CallSites& sites) const {
  if (begun && begun->is_open()) ++begun->activity.use.first_thread_samples[sites.origin_of(sample).site];
}

void TimeSplitter::add_long_wait(const Event& event, double from_ms, CallSites& sites) {
  const ThreadState* const thread = threads_.find(event.thread_key());
  if (thread == nullptr || event.time_ms - from_ms < long_visit_ms / 2 ||
      evidence_.long_waits.size() == most_long_waits)
    return;
  if (thread->current || thread->long_visit_end_ms > from_ms)
    evidence_.long_waits.push_back(
        {{event.thread_key(), from_ms, event.time_ms}, sites.origin_of(event).site});
}

void TimeSplitter::count_in_ancestors(OpenActivity& opened, double time_ms, bool starts) {
  using Role = ActivityKindInfo::Role;
  const Role role = info_of(opened.activity.kind).role;
  if (role == Role::none) return;
  (role == Role::call ? evidence_.has_calls : evidence_.has_children) = true;
  for_each_enclosing(opened.parent.get(), [&](OpenActivity& ancestor) {
    advance(ancestor, time_ms);
    uint32_t& count = role == Role::call ? ancestor.clock.open_calls : ancestor.clock.open_children;
    count = starts ? count + 1 : count - 1;
  });
}

void TimeSplitter::start(const OpenActivityPtr& opened, const Event& event) {
  opened->clock = {event.time_ms, pauses_[event.process].total_at(event.time_ms),
                   std::move(opened->clock.workers)};
  count_in_ancestors(*opened, event.time_ms, true);
  if (opened->activity.kind == ActivityKind::request) threads_[event.thread_key()].begun = opened;
  // The thread took the new id just before this event, when nobody knew that id yet.
  if (evidence_.following != ThreadFollowing::none && !opened->activity.id.is_zero())
    move_thread(event, opened);
}

void TimeSplitter::stop(OpenActivity& opened, double time_ms) {
  advance(opened, time_ms);
  for (const ActivityClock::Worker& worker : opened.clock.workers) release(opened, worker, time_ms);
  opened.clock.workers.clear();
  count_in_ancestors(opened, time_ms, false);
}

}  // namespace pvanalyze
