#include "pvanalyze/analysis/cpu/unsampled_time.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace pvanalyze {
namespace {

// Readings and samples are compared over this long, since the kernel updates a running thread's counter only
// at each of its ticks, which can be 10 ms apart.
constexpr double slice_ms = 250;
constexpr double longest_tick_ms = 10;

// A system call further away than this says nothing about where the time went.
constexpr double farthest_call_ms = 2000;

// Less is an error of rounding, and gets no row.
constexpr double least_unsampled_ms = 1;

int64_t slice_of(double time_ms) {
  return static_cast<int64_t>(std::min(time_ms / slice_ms, 1e15));
}

// Those in the slice, or else in the least span around it that has any.
template <class Call>
std::span<const Call> calls_near(const std::vector<Call>& calls, int64_t slice) {
  const auto first_from = [&calls](double time_ms) {
    return std::partition_point(calls.begin(), calls.end(),
                                [time_ms](const Call& call) { return call.time_ms < time_ms; });
  };
  const double begin_ms = static_cast<double>(slice) * slice_ms;
  for (int margin = 0; margin * slice_ms <= farthest_call_ms; ++margin) {
    const std::span<const Call> near(first_from(begin_ms - margin * slice_ms),
                                     first_from(begin_ms + (margin + 1) * slice_ms));
    if (!near.empty()) return near;
  }
  return {};
}

double cpu_ms_in(const ProcessReadings& readings, const Window& window) {
  double sum_ms = 0;
  for (const ProcessReadings::Poll& poll : readings.polls)
    sum_ms += window.contains(poll.time_ms) ? poll.surplus_ms : 0;
  for (const auto& [id, thread] : readings.threads) {
    for (const ThreadUse& use : thread.changes)
      sum_ms += window.contains(readings.end_ms(use)) ? use.cpu_ms : 0;
  }
  return sum_ms;
}

// Shrinks the parts alike if they exceed that time. Returns their sum.
double fit_within(double most_ms, std::vector<UnsampledTime::Part>& parts) {
  double sum_ms = 0;
  for (const UnsampledTime::Part& part : parts) sum_ms += part.cpu_ms;
  if (sum_ms <= most_ms) return sum_ms;
  if (most_ms <= 0) parts.clear();
  for (UnsampledTime::Part& part : parts) part.cpu_ms *= most_ms / sum_ms;
  return std::max(0.0, most_ms);
}

// No reading has the last moments of a thread. Their times are those at which the process used more than its
// threads account for.
void add_ended_threads(const Origin& origin, double cpu_ms, const ProcessReadings& readings,
                       const Window& window, std::vector<UnsampledTime::Part>& parts) {
  std::map<int64_t, ProcessReadings::Poll> slices;
  for (const ProcessReadings::Poll& poll : readings.polls) {
    if (!window.contains(poll.time_ms)) continue;
    ProcessReadings::Poll& slice = slices[slice_of(poll.time_ms)];
    slice = {poll.time_ms, slice.surplus_ms + poll.surplus_ms};
  }
  double surplus_ms = 0;
  for (const auto& [number, slice] : slices) surplus_ms += std::max(0.0, slice.surplus_ms);
  if (std::min(cpu_ms, surplus_ms) < least_unsampled_ms) return;
  for (const auto& [number, slice] : slices) {
    if (slice.surplus_ms > 0)
      parts.push_back({origin, slice.time_ms, slice.surplus_ms * std::min(1.0, cpu_ms / surplus_ms)});
  }
}

}  // namespace

void UnsampledTime::add_sample(ThreadKey thread, double time_ms, double interval_ms,
                               bool covers_system_time) {
  ProcessSamples& process = processes_[thread.process];
  process.sampled_ms += interval_ms;
  process.interval_ms = interval_ms;
  process.covers_system_time = covers_system_time;
  process.threads[thread.thread].sampled_ms[slice_of(time_ms)] += interval_ms;
}

void UnsampledTime::add_system_call(const Origin& origin, double time_ms) {
  processes_[origin.thread.process].threads[origin.thread.thread].calls.push_back({time_ms, origin.site});
}

void UnsampledTime::add_loss(ProcessId process, double time_ms, uint64_t samples) {
  processes_[process].losses.emplace_back(time_ms, samples);
}

std::vector<UnsampledTime::Part> UnsampledTime::parts(ProcessId process, const ProcessReadings& readings,
                                                      const Window& window, CallSites& sites) const {
  static const ProcessSamples no_samples;
  const auto found = processes_.find(process);
  const ProcessSamples& samples = found == processes_.end() ? no_samples : found->second;
  double missing_ms = cpu_ms_in(readings, window) - samples.sampled_ms;
  const ThreadKey no_one{process, no_thread};

  // The kernel counts lost records of any kind.
  std::vector<Part> lost;
  for (const auto& [time_ms, count] : samples.losses)
    lost.push_back({{no_one, sites.labelled("[lost samples]")},
                    time_ms,
                    static_cast<double>(count) * samples.interval_ms});
  missing_ms -= fit_within(missing_ms, lost);

  std::vector<Part> parts;
  if (missing_ms >= least_unsampled_ms) {
    static const ThreadSamples never_sampled;
    const SiteId nowhere =
        sites.labelled(samples.covers_system_time ? "[between samples]" : estimated_kernel_frame);
    for (const auto& [id, thread] : readings.threads) {
      const auto its = samples.threads.find(id);
      add_thread_time({process, id}, its == samples.threads.end() ? never_sampled : its->second, readings,
                      window, nowhere, parts);
    }
  }
  for (Part& part : parts) part.is_system_time = !samples.covers_system_time;
  // One interval can run on from one thread into the next, so one thread's lack may be another's gain.
  missing_ms -= fit_within(missing_ms, parts);

  add_ended_threads({no_one, sites.labelled("[ended threads]")}, missing_ms, readings, window, parts);
  parts.insert(parts.end(), lost.begin(), lost.end());
  return parts;
}

void UnsampledTime::add_thread_time(ThreadKey key, const ThreadSamples& samples,
                                    const ProcessReadings& readings, const Window& window, SiteId nowhere,
                                    std::vector<Part>& parts) {
  std::map<int64_t, std::vector<const ThreadUse*>> uses;  // by slice
  for (const ThreadUse& use : readings.threads.find(key.thread)->changes) {
    if (window.contains(readings.end_ms(use)) && use.cpu_ms > 0)
      uses[slice_of(readings.end_ms(use))].push_back(&use);
  }
  double missing_ms = 0;
  size_t turn = 0;
  auto next_samples = samples.sampled_ms.begin();
  for (const auto& [slice, its_uses] : uses) {
    double used_ms = 0;
    for (const ThreadUse* const use : its_uses) used_ms += use->cpu_ms;
    missing_ms = std::max(missing_ms, -longest_tick_ms) + used_ms;
    for (; next_samples != samples.sampled_ms.end() && next_samples->first <= slice; ++next_samples)
      missing_ms -= next_samples->second;
    if (missing_ms <= 0) continue;

    // There is a part for each reading and for each call, so that both the times and the stacks get their
    // shares.
    const std::span<const SystemCall> calls = calls_near(samples.calls, slice);
    const size_t count = std::max(its_uses.size(), calls.size());
    for (size_t at = 0; at < count; ++at) {
      const SiteId site = calls.empty() ? nowhere : calls[turn++ % calls.size()].site;
      const double end_ms = readings.end_ms(*its_uses[at * its_uses.size() / count]);
      parts.push_back({{key, site}, end_ms, missing_ms / static_cast<double>(count)});
    }
    missing_ms = 0;
  }
}

}  // namespace pvanalyze
