#include "pvanalyze/analysis/cpu/cpu_samples.h"

#include <algorithm>
#include <utility>

namespace pvanalyze {

CpuSamples::CpuSamples(Dispatcher& events, CallSites& sites, const TraceHeader& header, Buckets buckets,
                       SampleDetail detail)
    : window_(events.window()),
      remarks_(events.remarks()),
      sites_(sites),
      buckets_(buckets),
      cores_(header.cpu_count > 0 ? std::optional(header.cpu_count) : std::nullopt),
      nominal_interval_ms_(header.sampling_interval_ms > 0 ? header.sampling_interval_ms : 1),
      log_(events, sites, buckets),
      readings_(events),
      counter_(events),
      kernel_(events, sites, header, buckets, detail) {}

std::deque<SampledTime>& CpuSamples::sampled() {
  if (sampled_) return *sampled_;
  std::deque<SampledTime>& sampled = sampled_.emplace();
  WaitSigns signs(sites_.code());
  for (auto& [id, process] : log_.processes()) {
    if (kernel_.has_sampled(id)) continue;  // If both samplers ran, the kernel's is the better one.
    const bool rests_when_idle =
        process.threads.size() == 1 && !sites_.code().runtime(id).samples_idle_threads;
    if (rests_when_idle) {
      process.rounds.weigh_between_rests(nominal_interval_ms_);
    } else {
      process.rounds.weigh(nominal_interval_ms_);
    }
    const EstimateSettings settings{
        cores_, rests_when_idle ? std::nullopt : std::optional(nominal_interval_ms_), window_};
    sampled.emplace_back(CpuEvidence{id, process, readings_.of(id), counter_.intervals(id, cores_), settings},
                         sites_, signs, place_numbers_, buckets_);
  }
  return sampled;
}

void CpuSamples::replay(const StretchVisitor& visit) {
  if (!estimated_system_ms_) estimated_system_ms_ = kernel_.add_unsampled(readings_);
  for (SampledTime& process : sampled()) process.replay(visit);
  kernel_.replay([&](const Stretch& stretch) {
    // The runtime's sampler has that process's waits already.
    const ProcessId process = stretch.samples.origin.thread.process;
    if (kernel_.has_sampled(process) || log_.processes().find(process) == nullptr) visit(stretch);
  });
}

const SampleGroups& CpuSamples::unremarked_groups() {
  if (groups_) return *groups_;
  const SampleGroups& groups = groups_.emplace([this](const StretchVisitor& visit) { replay(visit); });
  for (const SampleGroup& group : groups) {
    const ProcessId process = group.origin.thread.process;
    if (kernel_.has_samples() || log_.processes().find(process) != nullptr)
      running_ms_[process] += group.cpu_ms;
  }
  return groups;
}

const SampleGroups& CpuSamples::groups() {
  note_doubts_of_total();
  if (!std::exchange(has_noted_states_, true))
    note_states(doubts_of_methods([](const Origin& /*origin*/) { return true; }), ThreadStates::running,
                sites_, remarks_);
  return unremarked_groups();
}

Profile CpuSamples::profile(ThreadStates states) {
  ProfileBuilder builder(sites_.code(), Unit::milliseconds);
  add_to(builder, states);
  return std::move(builder.profile());
}

double CpuSamples::add_to(ProfileBuilder& builder, ThreadStates states) {
  const auto accepts = [&](const Origin& origin) { return builder.accepts(sites_, origin); };
  double waiting_ms = 0;
  for (const SampleGroup& group : unremarked_groups()) {
    if (!accepts(group.origin)) continue;
    waiting_ms += weight_of(group, ThreadStates::waiting).amount;
    if (is_among(group, states)) builder.add(sites_, group.origin, weight_of(group, states));
  }
  if (states == ThreadStates::running) note_doubts_of_total();
  if (kernel_.has_samples() != kernel_.has_switches() && sampled().empty())
    note_missing_half(states, kernel_.has_samples(), remarks_);
  const MethodDoubts doubts = doubts_of_methods(accepts);
  note_states(doubts, states, sites_, remarks_);
  has_noted_states_ = true;
  if (states != ThreadStates::running) return waiting_ms;
  note_polls(doubts, remarks_);
  note_system_time(estimated_system_ms_.value_or(0), total(states).amount, remarks_);
  return waiting_ms;
}

Weight CpuSamples::total(ThreadStates states) {
  Weight sum;
  for (const SampleGroup& group : unremarked_groups()) sum += weight_of(group, states);
  return sum;
}

std::optional<double> CpuSamples::running_ms(ProcessId process) {
  unremarked_groups();
  note_doubts_of_total();
  const auto found = running_ms_.find(process);
  return found == running_ms_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<CpuBasis> CpuSamples::basis() {
  std::optional<CpuBasis> weakest;
  if (kernel_.has_samples()) weakest = CpuBasis::kernel_samples;
  for (const SampledTime& process : sampled())
    weakest = std::min(weakest.value_or(CpuBasis::kernel), process.basis());
  return weakest;
}

bool CpuSamples::measures_waiting() {
  return kernel_.has_switches() || !sampled().empty();
}

bool CpuSamples::is_overloaded() {
  return std::any_of(sampled().begin(), sampled().end(),
                     [](const SampledTime& process) { return process.is_overloaded(); });
}

void CpuSamples::note_doubts_of_total() {
  if (std::exchange(has_noted_total_, true)) return;
  const double cpu_ms = total(ThreadStates::running).amount;
  if (is_overloaded() && cpu_ms > 0) note_overload(remarks_);
  double unsampled_ms = 0;
  for (const SampledTime& process : sampled()) unsampled_ms += process.unsampled_ms();
  note_unsampled(unsampled_ms, cpu_ms, remarks_);
}

MethodDoubts CpuSamples::doubts_of_methods(const std::function<bool(const Origin&)>& accepts) {
  HashMap<ProcessId, const SampledTime*> processes;
  for (const SampledTime& process : sampled()) processes[process.process()] = &process;
  MethodDoubts doubts;
  for (const SampleGroup& group : unremarked_groups()) {
    const auto process = processes.find(group.origin.thread.process);
    if (process == processes.end() || !accepts(group.origin)) continue;
    doubts.cpu_ms += group.cpu_ms;
    if (group.weight.samples == 0) continue;
    if (process->second->is_at_poll(group.origin.site)) doubts.at_poll_ms += group.cpu_ms;
    if (group.state == SampleState::parked) doubts.parked.push_back({group.origin, group.weight});
    if (group.state == SampleState::stuck && process->second->basis() != CpuBasis::kernel) {
      doubts.stuck.push_back({group.origin, weight_of(group, ThreadStates::running)});
    }
  }
  return doubts;
}

}  // namespace pvanalyze
