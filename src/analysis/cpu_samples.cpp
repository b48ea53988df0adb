#include "pvanalyze/analysis/cpu_samples.h"

#include <algorithm>

#include "pvanalyze/clr/thread_events.h"

namespace pvanalyze {
namespace {

constexpr uint32_t repeats_when_still = 8;
constexpr uint32_t repeats_when_stuck = 50;

// A lower cap loses the time that an allocating thread spends in GC pauses. With none, a process that was
// stopped for seconds would charge them all to one sample.
constexpr double longest_gap_in_medians = 20;

double lower_median_gap(const std::deque<double>& times_ms) {
  std::vector<double> gaps;
  gaps.reserve(times_ms.size());
  for (size_t i = 1; i < times_ms.size(); ++i) gaps.push_back(std::max(0.0, times_ms[i] - times_ms[i - 1]));
  const auto middle = gaps.begin() + static_cast<ptrdiff_t>((gaps.size() - 1) / 2);
  std::nth_element(gaps.begin(), middle, gaps.end());
  return *middle;
}

}  // namespace

bool is_among(const SampleGroup& group, ThreadStates states) {
  if (group.weight.samples == 0) return false;
  return states == ThreadStates::all || group.is_running == (states == ThreadStates::running);
}

CpuSamples::CpuSamples(Dispatcher& events, CallSites& sites, const TraceHeader& header, Buckets buckets)
    : window_(events.window()),
      sites_(sites),
      nominal_interval_ms_(header.sampling_interval_ms > 0 ? header.sampling_interval_ms : 1),
      buckets_(buckets) {
  constexpr Interest all_stacks{Delivery::with_stack, Scope::whole_trace};
  events.on<clr::ThreadSample>(
      [this](const Event& event, const clr::ThreadSample& sample) { add_sample(event, sample.is_managed()); },
      all_stacks);
  events.subscribe([this](const EventType& type) -> std::optional<Dispatcher::Subscription> {
    if (!clr::is_machine_cpu_sample(type)) return std::nullopt;
    return Dispatcher::Subscription{[this](const Event& event) { add_kernel_sample(event); },
                                    {Delivery::with_stack}};
  });
  events.on<clr::ContentionStart>(
      [this](const Event& event, const clr::ContentionStart& /*start*/) {
        Thread& thread = thread_of(event);
        thread.in_contention = true;
        thread.contention_stack.reset();
      },
      whole_trace);
  events.on<clr::ContentionStop>(
      [this](const Event& event, const clr::ContentionStop& /*stop*/) {
        thread_of(event).in_contention = false;
      },
      whole_trace);
}

CpuSamples::Thread& CpuSamples::thread_of(const Event& event) {
  Thread& thread = threads_[event.thread_key()];
  if (thread.rounds == nullptr) thread.rounds = &rounds_[event.process];
  return thread;
}

void CpuSamples::add_sample(const Event& event, bool is_managed) {
  Thread& thread = thread_of(event);
  // A round is over when a thread comes for the second time.
  std::deque<double>& times_ms = thread.rounds->times_ms;
  if (thread.next_round == times_ms.size()) times_ms.push_back(event.time_ms);
  const bool is_first = thread.next_round == 0;
  thread.next_round = times_ms.size();

  thread.repeats = !is_first && event.stack == thread.stack ? thread.repeats + 1 : 0;
  thread.stack = event.stack;
  // A thread that has moved is no longer waiting for its lock, even if the event that says so was lost.
  if (thread.in_contention && !thread.contention_stack) thread.contention_stack = event.stack;
  if (thread.contention_stack != event.stack) thread.in_contention = false;

  if (!window_.contains(event.time_ms)) return;
  const SampleTraits traits{is_managed, false, thread.in_contention, thread.repeats >= repeats_when_still,
                            thread.repeats >= repeats_when_stuck};
  log(event, thread, traits, times_ms.size() - 1);
}

void CpuSamples::add_kernel_sample(const Event& event) {
  Thread& thread = thread_of(event);
  std::deque<double>& times_ms = thread.rounds->kernel_times_ms;
  times_ms.push_back(event.time_ms);
  SampleTraits traits;
  traits.is_from_kernel = true;
  log(event, thread, traits, times_ms.size() - 1);
}

void CpuSamples::log(const Event& event, Thread& thread, SampleTraits traits, size_t round) {
  const SampleKey key{sites_.origin_of(event), buckets_.of(event.time_ms), traits};
  Stretch* const last = thread.stretch;
  if (last != nullptr && key == thread.key && last->first_round + last->length == round) {
    ++last->length;
    return;
  }
  thread.key = key;
  thread.stretch = &stretches_.emplace_back(Stretch{keys_.intern(key), static_cast<uint32_t>(round), 1});
}

template <class Visitor>
void CpuSamples::for_each_sample(Visitor visit) {
  for (const Stretch& stretch : stretches_) {
    const SampleKey& key = keys_[stretch.key];
    const Rounds& rounds = rounds_[key.origin.thread.process];
    if (key.traits.is_from_kernel) {
      for (size_t round = stretch.first_round; round < stretch.first_round + stretch.length; ++round) {
        visit(stretch.key, rounds.kernel_times_ms[round], nominal_interval_ms_);
      }
      continue;
    }
    if (!rounds.kernel_times_ms.empty()) continue;  // Both samplers ran. The kernel's is the better one.
    const double longest_ms = longest_gap_in_medians * rounds.median_gap_ms;
    auto time = rounds.times_ms.begin() + stretch.first_round;
    double previous_ms = stretch.first_round == 0 ? *time - rounds.median_gap_ms : *(time - 1);
    for (uint32_t left = stretch.length; left > 0; --left, previous_ms = *time++) {
      visit(stretch.key, *time, std::clamp(*time - previous_ms, 0.0, longest_ms));
    }
  }
}

void CpuSamples::finish() {
  for (auto& [process, rounds] : rounds_) {
    rounds.median_gap_ms =
        rounds.times_ms.size() > 1 ? lower_median_gap(rounds.times_ms) : nominal_interval_ms_;
  }
  std::vector<SampleGroup>& groups = groups_.emplace();
  groups.reserve(keys_.size());
  RoleCache roles(sites_.code());
  std::vector<std::optional<StackSigns>> signs;  // by site
  for (uint32_t index = 0; index < keys_.size(); ++index) {
    const SampleKey& key = keys_[index];
    const size_t site = index_of(key.origin.site);
    if (signs.size() <= site) signs.resize(site + 1);
    if (!signs[site]) signs[site] = signs_of(sites_.methods(key.origin.site), roles);
    const bool running = is_running(key.traits, *signs[site]);
    groups.push_back(
        {key.origin, key.bucket, {}, running, running && key.traits.is_stuck && !key.traits.is_managed});
  }
  for_each_sample([&groups](uint32_t key, double /*end_ms*/, double length_ms) {
    groups[key].weight += {length_ms, 1};
  });
  for (const SampleGroup& group : groups) {
    std::optional<double>& running_ms = rounds_[group.origin.thread.process].running_ms;
    running_ms = running_ms.value_or(0) + (group.is_running ? group.weight.amount : 0);
  }
}

const std::vector<SampleGroup>& CpuSamples::groups() {
  if (!groups_) finish();
  return *groups_;
}

std::vector<OriginWeight> CpuSamples::weights(ThreadStates states) {
  std::vector<OriginWeight> weights;
  for (const SampleGroup& group : groups()) {
    if (is_among(group, states)) weights.push_back({group.origin, group.weight});
  }
  return weights;
}

Weight CpuSamples::total(ThreadStates states) {
  Weight sum;
  for (const SampleGroup& group : groups()) {
    if (is_among(group, states)) sum += group.weight;
  }
  return sum;
}

std::optional<double> CpuSamples::running_ms(ProcessId process) {
  if (!groups_) finish();
  return rounds_[process].running_ms;
}

void CpuSamples::replay(const std::function<void(const SampleGroup&, double, double)>& visit) {
  const std::vector<SampleGroup>& all = groups();
  for_each_sample([&](uint32_t key, double end_ms, double length_ms) { visit(all[key], end_ms, length_ms); });
}

}  // namespace pvanalyze
