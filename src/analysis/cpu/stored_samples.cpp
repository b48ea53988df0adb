#include "pvanalyze/analysis/cpu/stored_samples.h"

#include <utility>

#include "pvanalyze/schema/clr/code_events.h"
#include "pvanalyze/schema/clr/gc_events.h"
#include "pvanalyze/schema/clr/inlining_events.h"

namespace pvanalyze {

StoredSamples::StoredSamples(Dispatcher& events, CallSites& sites, Delivery delivery, Listener listener)
    : window_(events.window()), sites_(sites), listener_(std::move(listener)) {
  events.on<collector::SamplerChosen>(
      [this](const Event& event, const collector::SamplerChosen& chosen) {
        if (chosen.sampler != "kernel") return;
        has_sampler_ = true;
        listener_.on_sampler(event.process);
      },
      whole_trace);
  events.on<collector::KernelSample>(
      [this](const Event& event, const collector::KernelSample& sample) { add(event, sample); },
      {delivery, Scope::whole_trace});
  events.on<collector::LostSamples>([this, &events](const Event& event, const collector::LostSamples& lost) {
    unsampled_.add_loss(event.process, event.time_ms, lost.count);
    events.remarks().warn("lostSamples",
                          "the collector fell behind the kernel and lost CPU samples, whose time is under "
                          "[lost samples]; give it a core to run on");
  });
  follow_runtime_work(events);
}

// A background GC is begun by one thread and ended by another.
void StoredSamples::follow_runtime_work(Dispatcher& events) {
  events.on<clr::SuspendBegin>(
      [this](const Event& event, const clr::SuspendBegin& suspend) {
        if (suspend.reason == clr::SuspendReason::for_gc ||
            suspend.reason == clr::SuspendReason::for_gc_preparation)
          collecting_ = event.thread_key();
      },
      whole_trace);
  events.on<clr::RestartEnd>(
      [this](const Event& /*event*/, const clr::RestartEnd& /*end*/) { collecting_.reset(); }, whole_trace);
  events.on<clr::MethodDetails>(
      [this](const Event& event, const clr::MethodDetails& /*method*/) {
        if (has_sampler_) described_method_ms_[event.thread] = event.time_ms;
      },
      whole_trace);
  events.subscribe([this](const EventType& type) -> std::optional<Dispatcher::Subscription> {
    const bool begins = clr::JittingStarted::matches(type);
    if (!begins && !clr::JittingEnded::matches(type)) return std::nullopt;
    const auto note = [this, begins](const Event& event) {
      if (begins && has_sampler_) compiling_.insert(event.thread);
      if (!begins) compiling_.erase(event.thread);
    };
    return Dispatcher::Subscription{note, whole_trace};
  });
}

RuntimeWork StoredSamples::work_of(ThreadKey thread, double time_ms) const {
  const std::string_view name = sites_.thread_names().of(thread);
  if (collecting_ == thread || name == ".NET Server GC" || name == ".NET BGC") return RuntimeWork::gc;
  // After a method is loaded, the JIT goes on to describe what it has inlined, an event every few
  // microseconds.
  constexpr double longest_description_ms = 0.03;
  const auto described = described_method_ms_.find(thread.thread);
  const bool describes =
      described != described_method_ms_.end() && time_ms - described->second < longest_description_ms;
  const bool compiles = describes || compiling_.contains(thread.thread) || name == ".NET Tiered Compilation";
  return compiles ? RuntimeWork::jit : RuntimeWork::none;
}

void StoredSamples::add(const Event& event, const collector::KernelSample& sample) {
  if (!std::exchange(has_sampler_, true)) listener_.on_sampler(event.process);
  if (!window_.contains(event.time_ms)) return;
  const RuntimeWork work = work_of(event.thread_key(), event.time_ms);
  const double interval_ms = sample.interval_us / 1000.0;
  const bool is_in_kernel = sample.place == collector::SamplePlace::kernel;
  listener_.on_sample(event, {work, is_in_kernel ? SystemTime::sampled : SystemTime::none}, interval_ms);

  const bool covers_system_time = sample.covers_system_time != 0;
  unsampled_.add_sample(event.thread_key(), event.time_ms, interval_ms, covers_system_time);
  if (sample.place == collector::SamplePlace::after_system_call && !covers_system_time)
    unsampled_.add_system_call(sites_.origin_of(event, {work, SystemTime::estimated}), event.time_ms);
}

}  // namespace pvanalyze
