#include "pvanalyze/analysis/cpu/sample_stacks.h"

#include "pvanalyze/analysis/cpu/cpu_samples.h"

namespace pvanalyze {
namespace {

SampleDetail detail_for(const StackRequest& request, ThreadStates states) {
  if (request.with_tracks) return SampleDetail::times;
  if (request.options.by_thread || request.options.thread) return SampleDetail::threads;
  // A filter on frames also decides which waits count as left out.
  const bool needs_waits = states != ThreadStates::running || request.options.may_reject_frames();
  return needs_waits ? SampleDetail::all_stacks : SampleDetail::cpu_stacks;
}

template <ThreadStates States>
class SampleStacks final : public StackAnalyzer {
 public:
  SampleStacks(Dispatcher& events, const TraceHeader& header, const StackRequest& request)
      : StackAnalyzer(events, request), samples_(events, sites(), header, {}, detail_for(request, States)) {}

 private:
  void weigh(Stacks& stacks) override {
    const double waiting_ms = samples_.add_to(builder(), States);
    if (samples_.measures_waiting()) stacks.waiting_ms = waiting_ms;
    stacks.unfiltered_amount = samples_.total(States).amount;
    stacks.cpu_basis = samples_.basis();
    if (!request().with_tracks) return;
    samples_.replay([this](const CpuSamples::Stretch& stretch) {
      if (!is_among(stretch.samples, States)) return;
      const std::span<const double> amounts =
          States == ThreadStates::running ? stretch.cpu_ms : stretch.lengths_ms;
      for (size_t i = 0; i < amounts.size(); ++i)
        add_to_track(stretch.samples.origin, stretch.ends_ms[i], amounts[i]);
    });
  }

  CpuSamples samples_;
};

template <ThreadStates States>
StackSource sample_source(std::string_view name, std::string_view title, std::string_view measure,
                          const Topic& topic) {
  return {.name = name,
          .title = title,
          .measure = measure,
          .unit = Unit::milliseconds,
          .topic = &topic,
          .make = make_stack_analyzer<SampleStacks<States>>,
          .weighs_samples = true};
}

}  // namespace

std::vector<StackSource> sample_stack_sources(const Topic& topic) {
  return {sample_source<ThreadStates::running>("cpu", "CPU", "CPU Time", topic),
          sample_source<ThreadStates::all>("threadtime", "Thread Time", "Thread Time", topic),
          sample_source<ThreadStates::waiting>("waiting", "Waiting", "Waiting Time", topic)};
}

}  // namespace pvanalyze
