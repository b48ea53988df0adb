#include "pvanalyze/analysis/cpu/sampled_time.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

namespace pvanalyze {
namespace {

double sum_of_times(std::span<const double> times_ms) {
  return std::accumulate(times_ms.begin(), times_ms.end(), 0.0);
}

}  // namespace

SampledTime::SampledTime(CpuEvidence evidence, CallSites& sites, WaitSigns& signs,
                         PlaceNumbers& place_numbers, Buckets buckets)
    : evidence_(std::move(evidence)),
      sites_(sites),
      buckets_(buckets),
      places_(evidence_.samples, sites, signs, place_numbers) {
  const ProcessReadings* const readings = evidence_.readings;
  if (readings != nullptr && covers_samples(*readings, evidence_.samples.rounds)) {
    places_.find_sleeps(*readings);
    sharing_.emplace(evidence_.samples, places_, *readings);
  } else {
    places_.park_long_stays(sites);
    estimate_ = estimate_cpu(evidence_.samples, places_, evidence_.counter, evidence_.settings);
  }
}

void SampledTime::replay(const StretchVisitor& visit) {
  for (const auto& [id, thread] : evidence_.samples.threads) replay_thread(id, &thread, visit);
  if (!sharing_) return;
  for (const auto& [id, thread] : evidence_.readings->threads) {
    if (evidence_.samples.threads.find(id) == nullptr) replay_thread(id, nullptr, visit);
  }
  replay_unsampled(ThreadId{}, "[ended threads]", sharing_->rest_of_ended_threads(), visit);
}

void SampledTime::replay_thread(ThreadId id, const SampledThread* thread, const StretchVisitor& visit) {
  const Rounds& rounds = evidence_.samples.rounds;
  const ThreadShares shares = sharing_ ? sharing_->shares_of(id) : ThreadShares();
  std::span<const UnsampledCpu> unsampled = shares.unsampled;
  std::vector<double> zeros;
  size_t next_sample = 0;

  const auto cpu_of = [&](const SampleRun& run, SampleState state) -> std::span<const double> {
    if (sharing_) return std::span(shares.cpu_ms).subspan(next_sample - run.length, run.length);
    if (is_running(state)) return std::span(estimate_.cpu_ms).subspan(run.first_round, run.length);
    zeros.resize(std::max(zeros.size(), run.length));
    return std::span(zeros).first(run.length);
  };
  const auto visit_run = [&](const SampleRun& run) {
    // What the thread used before its first sample comes first.
    if (std::exchange(next_sample, next_sample + run.length) == 0) {
      const auto is_earlier = [&](const UnsampledCpu& part) {
        return part.end_ms < rounds.times_ms[run.first_round];
      };
      const auto count = static_cast<size_t>(std::count_if(unsampled.begin(), unsampled.end(), is_earlier));
      replay_unsampled(id, row_name(id), unsampled.first(count), visit);
      unsampled = unsampled.subspan(count);
    }
    if (!run.traits.in_window) return;
    const SampleState state = places_.state_of(run);
    const std::span<const double> lengths_ms =
        std::span(rounds.lengths_ms).subspan(run.first_round, run.length);
    const std::span<const double> cpu_ms = cpu_of(run, state);
    const SampleGroup group{{{process(), id}, run.site},
                            state,
                            {sum_of_times(lengths_ms), run.length},
                            sharing_ || is_running(state) ? sum_of_times(cpu_ms) : 0};
    visit({group, run.bucket, std::span(rounds.times_ms).subspan(run.first_round, run.length), lengths_ms,
           cpu_ms});
  };
  if (thread != nullptr) thread->for_each_run(visit_run);
  replay_unsampled(id, row_name(id), unsampled, visit);
}

void SampledTime::replay_unsampled(ThreadId id, std::string_view name, std::span<const UnsampledCpu> parts,
                                   const StretchVisitor& visit) {
  if (parts.empty()) return;
  const Origin origin{{process(), id}, sites_.labelled(name)};
  for (const UnsampledCpu& part : parts) {
    if (!evidence_.settings.window.contains(part.end_ms)) continue;
    const std::span<const double> cpu_ms(&part.cpu_ms, 1);
    const SampleGroup group{origin, SampleState::running, {part.cpu_ms, 0}, part.cpu_ms};
    visit({group, buckets_.of(part.end_ms), {&part.end_ms, 1}, cpu_ms, cpu_ms});
  }
}

// Threads of one name share a row. The sampler's has no name of its own, only that of the thread that made
// it.
std::string SampledTime::row_name(ThreadId id) const {
  if (id == evidence_.samples.sampler_thread) return "[sampler thread]";
  const std::string_view name = sites_.thread_names().of({process(), id});
  return name.empty() ? "[unnamed thread]" : "[" + std::string(name) + " thread]";
}

}  // namespace pvanalyze
