#include "pvanalyze/analysis/cpu/sample_log.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/schema/clr/gc_events.h"
#include "pvanalyze/schema/clr/thread_events.h"

namespace pvanalyze {
namespace {

constexpr uint32_t repeats_when_still = 8;
constexpr uint32_t repeats_when_stuck = 50;

// A lower cap loses the time that an allocating thread spends in GC pauses. With none, a process that was
// stopped for seconds would charge them all to one sample.
constexpr double longest_gap_in_medians = 20;

// A sampler that runs on the program's own thread is this late at most while there is work.
constexpr double busy_lateness_ms = 25;

// The sampler has no reason of its own for stopping the threads, and gives this one: "other".
constexpr clr::SuspendReason sampler_suspend_reason{0};

double lower_median_gap(const std::vector<double>& times_ms) {
  std::vector<double> gaps;
  gaps.reserve(times_ms.size());
  for (size_t i = 1; i < times_ms.size(); ++i) gaps.push_back(std::max(0.0, times_ms[i] - times_ms[i - 1]));
  const auto middle = gaps.begin() + static_cast<ptrdiff_t>((gaps.size() - 1) / 2);
  std::nth_element(gaps.begin(), middle, gaps.end());
  return *middle;
}

}  // namespace

void SampledThread::append(const SampleRun& sample) {
  const auto site = static_cast<uint32_t>(sample.site);
  const auto bucket = static_cast<uint8_t>(sample.bucket);
  const size_t missed = sample.first_round - std::exchange(rounds_, sample.end_round());
  if (missed > 0) {
    entries_.push_back({static_cast<uint32_t>(missed), 0, 0, {}});
  } else if (!entries_.empty()) {
    Entry& last = entries_.back();
    if (last.site == site && last.bucket == bucket && last.traits == sample.traits &&
        last.length < UINT16_MAX) {
      ++last.length;
      return;
    }
  }
  entries_.push_back({site, 1, bucket, sample.traits});
}

void Rounds::weigh(double nominal_interval_ms) {
  usual_gap_ms = size() > 1 ? lower_median_gap(times_ms) : nominal_interval_ms;
  lengths_ms.resize(size());
  for (size_t round = 0; round < size(); ++round) {
    lengths_ms[round] = std::clamp(gap_ms(round), 0.0, longest_gap_in_medians * usual_gap_ms);
  }
}

// The median cannot be used, since most gaps may be idle. The work at the two ends of an idle gap is taken to
// last as long as the gap in which a moment of work lies on average.
void Rounds::weigh_between_rests(double nominal_interval_ms) {
  const auto is_busy = [&](size_t round) {
    return round > 0 && gap_ms(round) <= nominal_interval_ms + busy_lateness_ms;
  };
  double sum_ms = 0;
  double sum_of_squares = 0;
  for (size_t round = 0; round < size(); ++round) {
    if (!is_busy(round)) continue;
    sum_ms += gap_ms(round);
    sum_of_squares += gap_ms(round) * gap_ms(round);
  }
  usual_gap_ms = sum_ms > 0 ? sum_of_squares / sum_ms : nominal_interval_ms;
  lengths_ms.resize(size());
  for (size_t round = 0; round < size(); ++round) {
    lengths_ms[round] = is_busy(round) ? std::max(0.0, gap_ms(round)) : usual_gap_ms;
  }
}

void SampleLog::Stopwatch::advance(double time_ms) {
  const double passed_ms = std::max(0.0, time_ms - std::exchange(read_ms, time_ms));
  // The sampler announces a stop even while it has to wait for a GC to end.
  if (in_gc) {
    sum.by_gc_ms += passed_ms;
  } else if (sampler) {
    sum.by_sampler_ms += passed_ms;
  }
}

SampleLog::SampleLog(Dispatcher& events, CallSites& sites, Buckets buckets)
    : window_(events.window()), sites_(sites), buckets_(buckets) {
  events.on<clr::ThreadSample>(
      [this](const Event& event, const clr::ThreadSample& sample) { add_sample(event, sample.is_managed()); },
      {Delivery::with_stack, Scope::whole_trace});
  follow_contention(events);
  follow_stops(events);
}

void SampleLog::follow_contention(Dispatcher& events) {
  events.on<clr::ContentionStart>(
      [this](const Event& event, const clr::ContentionStart& /*start*/) {
        ThreadProgress& thread = threads_[event.thread_key()];
        thread.in_contention = true;
        thread.contention_stack.reset();
      },
      whole_trace);
  events.on<clr::ContentionStop>(
      [this](const Event& event, const clr::ContentionStop& /*stop*/) {
        threads_[event.thread_key()].in_contention = false;
      },
      whole_trace);
}

void SampleLog::follow_stops(Dispatcher& events) {
  events.on<clr::SuspendBegin>(
      [this](const Event& event, const clr::SuspendBegin& suspend) {
        Stopwatch& stopwatch = stopwatches_[event.process];
        stopwatch.advance(event.time_ms);
        if (suspend.reason == sampler_suspend_reason) {
          stopwatch.sampler = event.thread;
        } else {
          stopwatch.in_gc = true;
        }
      },
      whole_trace);
  events.on<clr::RestartEnd>(
      [this](const Event& event, const clr::RestartEnd& /*restart*/) {
        Stopwatch& stopwatch = stopwatches_[event.process];
        stopwatch.advance(event.time_ms);
        // A GC can end on another thread than it began on.
        if (stopwatch.sampler == event.thread) {
          stopwatch.sampler.reset();
        } else {
          stopwatch.in_gc = false;
        }
      },
      whole_trace);
}

void SampleLog::add_sample(const Event& event, bool is_managed) {
  ThreadProgress& thread = threads_[event.thread_key()];
  const bool is_first = thread.log == nullptr;
  if (is_first) {
    thread.process = &processes_[event.process];
    thread.log = &thread.process->threads[event.thread];
  }
  // A round is over when a thread comes for the second time.
  const Rounds& rounds = thread.process->rounds;
  if (thread.next_round == rounds.size()) begin_round(event, *thread.process);
  thread.next_round = rounds.size();

  thread.repeats = !is_first && event.stack == thread.stack ? thread.repeats + 1 : 0;
  thread.stack = event.stack;
  // A thread that has moved is no longer waiting for its lock, even if the event that says so was lost.
  if (thread.in_contention && !thread.contention_stack) thread.contention_stack = event.stack;
  if (thread.contention_stack != event.stack) thread.in_contention = false;

  const SiteId site = sites_.origin_of(event).site;
  const SampleTraits traits{is_managed, thread.in_contention, thread.repeats >= repeats_when_still,
                            thread.repeats >= repeats_when_stuck, window_.contains(event.time_ms)};
  thread.log->append({site, rounds.size() - 1, 1, buckets_.of(event.time_ms), traits});
}

void SampleLog::begin_round(const Event& event, SampledProcess& process) {
  Stopwatch& stopwatch = stopwatches_[event.process];
  stopwatch.advance(event.time_ms);
  stopwatch.in_gc = false;  // There are no samples during a GC, so its last event must have been lost.
  if (event.capture_thread != event.thread) process.sampler_thread = event.capture_thread;
  process.rounds.times_ms.push_back(event.time_ms);
  if (stopwatch.sum.by_sampler_ms + stopwatch.sum.by_gc_ms == 0) return;
  process.rounds.stops.resize(process.rounds.size());
  process.rounds.stops.back() = std::exchange(stopwatch.sum, {});
}

}  // namespace pvanalyze
