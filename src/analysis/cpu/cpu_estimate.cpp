// A round's running samples get their thread time, but together at most that of all cores. Under overload the
// time for which the sampler stopped the threads is left out, and a GC pause counts for one thread. A counter
// then scales each of its intervals down, and time that it does not cover gets the mean scale.
#include "pvanalyze/analysis/cpu/cpu_estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace pvanalyze {
namespace {

// Any of these shows overload. On a quiet machine rounds are 1.1 to 2 intervals apart, and the sampler keeps
// the threads stopped for about a tenth of the time.
constexpr double overloaded_gap_in_intervals = 3;
constexpr double overloaded_share_stopped = 0.25;
constexpr double overloaded_share_without_core = 0.1;

// A counter that covers less of the running time says too little about the rest.
constexpr double least_share_counted = 0.25;

// The parked places were computing if their time is about what the counter has beyond the running samples.
constexpr double least_surplus_to_unpark = 0.6;
constexpr double most_surplus_to_unpark = 1.5;

// How many threads are in such a state, by round.
template <class Test>
std::vector<double> count_threads(const SampledProcess& process, const WaitingPlaces& places, Test counts) {
  std::vector<double> threads(process.rounds.size() + 1);
  for (const auto& [id, thread] : process.threads) {
    thread.for_each_run([&](const SampleRun& run) {
      if (!counts(places.state_of(run))) return;
      ++threads[run.first_round];
      --threads[run.end_round()];
    });
  }
  threads.pop_back();
  std::partial_sum(threads.begin(), threads.end(), threads.begin());
  return threads;
}

class CpuEstimator {
 public:
  CpuEstimator(const Rounds& rounds, std::vector<double> running, const EstimateSettings& settings)
      : rounds_(rounds), running_(std::move(running)), settings_(settings), cpu_ms_(rounds.size()) {
    for (size_t round = 0; round < rounds_.size(); ++round) {
      if (running_[round] > 0) cpu_ms_[round] = rounds_.lengths_ms[round] * on_cores(round) / running_[round];
    }
  }

  // Of the rounds after `begin_ms`, up to and at `end_ms`.
  double sum_ms(double begin_ms = -forever_ms, double end_ms = forever_ms) const {
    double sum = 0;
    const size_t end = round_after(end_ms);
    for (size_t round = round_after(begin_ms); round < end; ++round) sum += cpu_ms_[round] * running_[round];
    return sum;
  }

  double sum_ms(std::span<const CpuInterval> intervals) const {
    double sum = 0;
    for (const CpuInterval& interval : intervals) sum += sum_ms(interval.begin_ms, interval.end_ms);
    return sum;
  }

  CpuEstimate by_sampler() {
    const bool overloaded = is_overloaded();
    if (overloaded) leave_out_stops();
    keep_within_window();
    return {std::move(cpu_ms_), CpuBasis::estimate, overloaded, 0};
  }

  // No sample gets more than its own time: what the counter has beyond that is the work of other threads.
  CpuEstimate by_counter(std::span<const CpuInterval> counter) {
    std::vector<std::optional<double>> scales(rounds_.size());
    double before_ms = 0;
    double after_ms = 0;
    double unsampled_ms = 0;
    for (const auto& [begin_ms, end_ms, counted_ms] : counter) {
      const double sampled_ms = sum_ms(begin_ms, end_ms);
      before_ms += sampled_ms;
      after_ms += std::min(sampled_ms, counted_ms);
      if (settings_.window.contains(end_ms)) unsampled_ms += counted_ms - sampled_ms;
      const size_t end = round_after(end_ms);
      for (size_t round = round_after(begin_ms); round < end; ++round) {
        scales[round] = counted_ms < sampled_ms ? counted_ms / sampled_ms : 1;
      }
    }
    const double mean_scale = before_ms > 0 ? after_ms / before_ms : 1;
    for (size_t round = 0; round < rounds_.size(); ++round)
      cpu_ms_[round] *= scales[round].value_or(mean_scale);
    keep_within_window();
    return {std::move(cpu_ms_), CpuBasis::counter, false, std::max(0.0, unsampled_ms)};
  }

 private:
  double on_cores(size_t round) const {
    return settings_.cores ? std::min<double>(running_[round], *settings_.cores) : running_[round];
  }

  size_t round_after(double time_ms) const {
    const std::vector<double>& times_ms = rounds_.times_ms;
    return static_cast<size_t>(std::upper_bound(times_ms.begin(), times_ms.end(), time_ms) -
                               times_ms.begin());
  }

  // Rounds count by how many threads ran in them, so that idle time hides no overload.
  bool is_overloaded() const {
    double running_ms = 0;
    double stopped_ms = 0;
    double late_ms = 0;
    for (size_t round = 1; round < rounds_.size(); ++round) {
      const StoppedTime stopped = rounds_.stopped(round);
      const double length_ms = rounds_.lengths_ms[round];
      running_ms += running_[round] * length_ms;
      stopped_ms += running_[round] * std::min(stopped.by_sampler_ms, length_ms);
      const double gap_ms = rounds_.gap_ms(round) - stopped.by_gc_ms;
      if (gap_ms > overloaded_gap_in_intervals * settings_.expected_gap_ms.value_or(forever_ms)) {
        late_ms += running_[round] * std::min(gap_ms, length_ms);
      }
    }
    return stopped_ms > overloaded_share_stopped * running_ms || 2 * late_ms > running_ms ||
           sum_ms() < (1 - overloaded_share_without_core) * running_ms;
  }

  // No thread works while the sampler has stopped them, and only one while the GC has.
  void leave_out_stops() {
    for (size_t round = 1; round < rounds_.size(); ++round) {
      if (running_[round] == 0) continue;
      const StoppedTime stopped = rounds_.stopped(round);
      const double length_ms = rounds_.lengths_ms[round];
      const double free_ms =
          std::clamp(rounds_.gap_ms(round) - stopped.by_sampler_ms - stopped.by_gc_ms, 0.0, length_ms);
      const double gc_ms = std::min(stopped.by_gc_ms, length_ms - free_ms);
      cpu_ms_[round] = (free_ms * on_cores(round) + gc_ms) / running_[round];
    }
  }

  // A sample stands for the time before it, which for the first of a window lies outside.
  void keep_within_window() {
    const Window& window = settings_.window;
    const double end_ms = window.to_ms < forever_ms ? window.to_ms : rounds_.times_ms.back();
    if (!settings_.cores || end_ms <= window.from_ms) return;
    const double most_ms = *settings_.cores * (end_ms - window.from_ms);
    const double found_ms = sum_ms(std::nextafter(window.from_ms, -forever_ms), end_ms);
    if (found_ms <= most_ms) return;
    for (double& cpu_ms : cpu_ms_) cpu_ms *= most_ms / found_ms;
  }

  const Rounds& rounds_;
  std::vector<double> running_;  // how many threads, by round
  const EstimateSettings& settings_;
  std::vector<double> cpu_ms_;
};

}  // namespace

CpuEstimate estimate_cpu(const SampledProcess& process, WaitingPlaces& places,
                         std::span<const CpuInterval> counter, const EstimateSettings& settings) {
  CpuEstimator estimator(process.rounds, count_threads(process, places, is_running), settings);
  if (counter.empty()) return estimator.by_sampler();

  const double sampled_ms = estimator.sum_ms(counter);
  double surplus_ms = -sampled_ms;
  for (const CpuInterval& interval : counter) surplus_ms += interval.cpu_ms;

  const auto may_run = [](SampleState state) { return state != SampleState::waiting; };
  CpuEstimator with_parked(process.rounds, count_threads(process, places, may_run), settings);
  const double parked_ms = with_parked.sum_ms(counter) - sampled_ms;
  if (surplus_ms > least_surplus_to_unpark * parked_ms && surplus_ms < most_surplus_to_unpark * parked_ms) {
    places.unpark();
    return with_parked.by_counter(counter);
  }
  const bool counts_enough = sampled_ms >= least_share_counted * estimator.sum_ms();
  return counts_enough ? estimator.by_counter(counter) : estimator.by_sampler();
}

}  // namespace pvanalyze
