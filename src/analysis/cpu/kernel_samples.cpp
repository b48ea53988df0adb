#include "pvanalyze/analysis/cpu/kernel_samples.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/schema/clr/thread_events.h"
#include "pvanalyze/schema/kernel/thread_events.h"

namespace pvanalyze {

KernelSamples::KernelSamples(Dispatcher& events, CallSites& sites, const TraceHeader& header, Buckets buckets,
                             SampleDetail detail)
    : window_(events.window()),
      sites_(sites),
      buckets_(buckets),
      detail_(detail),
      interval_ms_(header.sampling_interval_ms > 0 ? header.sampling_interval_ms : 1),
      stored_samples_(events, sites, delivery_if(SampleDetail::cpu_stacks),
                      {[this](ProcessId process) {
                         has_samples_ = true;
                         if (sampled_.try_emplace(process, true).second) stored_processes_.push_back(process);
                       },
                       [this](const Event& event, SampleMarks marks, double interval_ms) {
                         add(event.thread_key(), {event.time_ms, interval_ms / interval_ms_,
                                                  sites_.origin_of(event, marks).site});
                       }}),
      stored_waits_(events, delivery_if(SampleDetail::cpu_stacks),
                    [this](const Event& event, double begin_ms, double end_ms) {
                      has_switches_ = has_stored_waits_ = true;
                      add_wait(event, begin_ms, end_ms);
                    }) {
  follow_linux(events, 1000 / static_cast<double>(header.clock.ticks_per_second));
  follow_windows(events);
}

Delivery KernelSamples::delivery_if(SampleDetail stacks) const {
  return detail_ >= stacks ? Delivery::with_stack : Delivery::each;
}

// A switch is written when the thread is back, but with the time and the stack of when it left.
void KernelSamples::follow_linux(Dispatcher& events, double tick_ms) {
  events.subscribe([this](const EventType& type) -> std::optional<Dispatcher::Subscription> {
    if (!clr::is_machine_cpu_sample(type)) return std::nullopt;
    return Dispatcher::Subscription{[this](const Event& event) { add_sample(event, 1); },
                                    {delivery_if(SampleDetail::cpu_stacks), Scope::whole_trace}};
  });
  events.on<clr::ThreadSwitchedOut>(
      [this, tick_ms](const Event& event, const clr::ThreadSwitchedOut& away) {
        has_switches_ = true;
        add_wait(event, event.time_ms, event.time_ms + static_cast<double>(away.ticks_away) * tick_ms);
      },
      {delivery_if(SampleDetail::all_stacks), Scope::whole_trace});
}

// A wait lies between two switches, and the first belongs to another thread, perhaps of another process.
void KernelSamples::follow_windows(Dispatcher& events) {
  events.on<kernel::Sample>(
      [this](const Event& event, const kernel::Sample& sample) {
        add_sample(event, std::max<uint32_t>(sample.count, 1));
      },
      {delivery_if(SampleDetail::cpu_stacks), Scope::whole_trace});
  events.on<kernel::SampleInterval>(
      [this](const Event& /*event*/, const kernel::SampleInterval& interval) {
        if (interval.is_of_timer()) interval_ms_ = interval.ms();
      },
      {.delivery = Delivery::each, .scope = Scope::whole_trace, .all_processes = true});
  // The id may have been that of a thread whose last switch was lost.
  events.on<kernel::ThreadStart>(
      [this](const Event& event, const kernel::ThreadStart& /*start*/) { left_core_ms_.erase(event.thread); },
      whole_trace);
  events.on<kernel::ContextSwitch>(
      [this, &events](const Event& event, const kernel::ContextSwitch& change) {
        constexpr ThreadId idle{0};
        has_switches_ = true;
        const std::optional<double> left_ms = std::exchange(left_core_ms_[event.thread], std::nullopt);
        if (left_ms && events.keeps(event.process)) add_wait(event, *left_ms, event.time_ms);
        if (change.old_thread != idle && !change.old_has_ended())
          left_core_ms_[change.old_thread] = event.time_ms;
      },
      {.delivery = delivery_if(SampleDetail::all_stacks),
       .scope = Scope::whole_trace,
       .all_processes = true});
}

void KernelSamples::add_sample(const Event& event, uint32_t count) {
  has_samples_ = true;
  sampled_.try_emplace(event.process, true);
  if (window_.contains(event.time_ms))
    add(event.thread_key(), {event.time_ms, static_cast<double>(count), sites_.origin_of(event).site});
}

void KernelSamples::add_wait(const Event& event, double begin_ms, double end_ms) {
  begin_ms = std::max(begin_ms, window_.from_ms);
  end_ms = std::min(end_ms, window_.to_ms);
  if (end_ms > begin_ms)
    add(event.thread_key(), {end_ms, end_ms - begin_ms, sites_.origin_of(event).site, true});
}

void KernelSamples::add(ThreadKey thread, const Span& span) {
  constexpr size_t few_spans = 500'000;
  if (detail_ < SampleDetail::times_if_few) return add_to_sums(thread, span);
  spans_[thread].push_back(span);
  if (detail_ == SampleDetail::times_if_few && ++span_count_ > few_spans) drop_times();
}

double KernelSamples::add_unsampled(const KernelReadings& readings) {
  double system_ms = 0;
  for (const ProcessId process : stored_processes_) {
    const ProcessReadings* const its_readings = readings.of(process);
    if (its_readings == nullptr) continue;
    for (const auto& part : stored_samples_.unsampled().parts(process, *its_readings, window_, sites_)) {
      if (part.is_system_time) system_ms += part.cpu_ms;
      const Span span{part.end_ms, part.cpu_ms / interval_ms_, part.origin.site, false, true};
      if (detail_ >= SampleDetail::times_if_few) {
        spans_[part.origin.thread].push_back(span);
      } else {
        unsampled_.emplace_back(
            ThreadKey{process, detail_ < SampleDetail::threads ? no_thread : part.origin.thread.thread},
            span);
      }
    }
  }
  if (stored_processes_.empty()) return 0;
  for (auto& [thread, spans] : spans_)
    std::stable_sort(spans.begin(), spans.end(),
                     [](const Span& a, const Span& b) { return a.end_ms < b.end_ms; });
  return system_ms;
}

void KernelSamples::add_to_sums(ThreadKey thread, const Span& span) {
  if (detail_ < SampleDetail::threads) thread.thread = no_thread;
  sums_.add({{thread, span.site}, buckets_.of(span.end_ms), span.is_wait}, span.amount);
}

void KernelSamples::drop_times() {
  detail_ = SampleDetail::all_stacks;
  for (const auto& [thread, spans] : std::exchange(spans_, {})) {
    for (const Span& span : spans) add_to_sums(thread, span);
  }
}

SampleGroup KernelSamples::group_of(const Origin& origin, bool is_wait, Weight weight) const {
  if (is_wait) return {origin, SampleState::waiting, weight, 0};
  weight.amount *= interval_ms_;
  return {origin, SampleState::running, weight, weight.amount};
}

// Threads that run no managed code, such as the GC's, sleep nearly all the time, and that holds up nothing.
bool KernelSamples::is_wait_of_runtime_thread(SiteId site, bool is_wait) {
  if (!is_wait || !has_stored_waits_ || detail_ < SampleDetail::cpu_stacks) return false;
  auto [known, is_new] = has_no_frames_.try_emplace(site);
  if (is_new) known.value() = sites_.locations(site).empty();
  return known->second;
}

void KernelSamples::replay(const StretchVisitor& visit) {
  for (const auto& [key, sum] : sums_.sums()) {
    if (is_wait_of_runtime_thread(key.origin.site, key.is_wait)) continue;
    visit({group_of(key.origin, key.is_wait, sum), key.bucket, {}, {}, {}});
  }
  for (const auto& [thread, span] : unsampled_)
    visit({group_of({thread, span.site}, false, {span.amount, 0}), buckets_.of(span.end_ms), {}, {}, {}});
  for (const auto& [thread, spans] : spans_) {
    for (const Span& span : spans) replay_span(thread, span, visit);
  }
}

void KernelSamples::replay_span(ThreadKey thread, const Span& span, const StretchVisitor& visit) {
  if (is_wait_of_runtime_thread(span.site, span.is_wait)) return;
  const SampleGroup group =
      group_of({thread, span.site}, span.is_wait, {span.amount, span.is_unsampled ? 0U : 1U});
  visit({group, buckets_.of(span.end_ms), {&span.end_ms, 1}, {&group.weight.amount, 1}, {&group.cpu_ms, 1}});
}

}  // namespace pvanalyze
