// What a thread used between two readings is shared among its running samples between them. If it has none,
// that is carried to its next ones, since under load the sampler misses short bursts and sees the sleep after
// them. Time that is too much to have been missed, as in a spinning wait, stays on the waiting samples. What
// lies well outside a thread's samples gets a row with the thread's name.
#include "pvanalyze/analysis/cpu/cpu_sharing.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace pvanalyze {
namespace {

// A thread needs some time from its start until it has a managed frame that the sampler can see.
constexpr double thread_start_ms = 50;

// The kernel adds to a running thread's counter at each of its ticks, so a reading can be this far behind.
constexpr double counter_lag_ms = 5;

// Under load the sampler misses most of a short-lived thread, so its samples may weigh more than their time.
constexpr double most_ended_scale = 3;

// Samples at the same instant have no length, and must still be able to take a share.
constexpr double least_length_ms = 1e-6;

}  // namespace

bool covers_samples(const ProcessReadings& readings, const Rounds& rounds) {
  constexpr double tolerated_ms = 250;
  constexpr double tolerated_share = 0.1;
  const double first_ms = rounds.times_ms.front();
  const double last_ms = rounds.times_ms.back();
  const double uncovered_ms = std::max(0.0, readings.polls.front().time_ms - first_ms) +
                              std::max(0.0, last_ms - readings.polls.back().time_ms);
  return uncovered_ms <= std::max(tolerated_ms, tolerated_share * (last_ms - first_ms));
}

// Hands out one thread's readings, in time order.
class CpuSharing::Sharer {
 public:
  Sharer(const std::vector<Sample>& samples, std::vector<double>& cpu_ms)
      : samples_(samples), cpu_ms_(cpu_ms) {}

  // Under load the sampler misses most short bursts, and sees only the sleep after them. So CPU time that
  // meets no running sample is carried on to the next interval that has one.
  void add(Range range, double used_ms) {
    if (share(range, used_ms + carried_ms_, true)) {
      carried_ms_ = 0;
      put_off_.clear();
      last_running_ = range;
    } else if (cannot_hide(range, used_ms)) {
      share(range, used_ms, false);
    } else {
      carried_ms_ += used_ms;
      put_off_.emplace_back(range, used_ms);
    }
  }

  // What is still carried goes back to the last running samples. A thread that only ever waits keeps it on
  // its waiting ones.
  void finish() {
    if (last_running_) {
      share(*last_running_, carried_ms_, true);
      return;
    }
    for (auto [range, used_ms] : put_off_) {
      if (range.begin == range.end) {
        range.begin = std::min(range.begin, samples_.size() - 1);
        range.end = range.begin + 1;
      }
      share(range, used_ms, false);
    }
  }

 private:
  // False if no sample in the range can take it.
  bool share(Range range, double used_ms, bool only_running) {
    const auto weight = [&](size_t i) {
      return samples_[i].runs || !only_running ? samples_[i].length_ms : 0;
    };
    double sum_ms = 0;
    for (size_t i = range.begin; i < range.end; ++i) sum_ms += weight(i);
    if (sum_ms == 0) return false;
    for (size_t i = range.begin; i < range.end; ++i) cpu_ms_[i] += used_ms * weight(i) / sum_ms;
    return true;
  }

  // More CPU time than fits between two samples was not missed: the thread spins in what looks like a wait.
  bool cannot_hide(Range range, double used_ms) const {
    if (range.begin == range.end) return false;
    double longest_ms = 0;
    for (size_t i = std::max<size_t>(range.begin, 1); i <= range.end && i < samples_.size(); ++i) {
      longest_ms = std::max(longest_ms, samples_[i].time_ms - samples_[i - 1].time_ms);
    }
    return range.begin > 0 && used_ms > 2 * longest_ms + counter_lag_ms;
  }

  const std::vector<Sample>& samples_;
  std::vector<double>& cpu_ms_;
  double carried_ms_ = 0;
  std::vector<std::pair<Range, double>> put_off_;  // where the carried time came from
  std::optional<Range> last_running_;
};

CpuSharing::CpuSharing(const SampledProcess& process, const WaitingPlaces& places,
                       const ProcessReadings& readings)
    : process_(process), places_(places), readings_(readings) {
  double surplus_ms = 0;
  for (const ProcessReadings::Poll& poll : readings.polls) surplus_ms += poll.surplus_ms;
  if (surplus_ms <= 0) return;
  double unread_ms = 0;
  for (const auto& [id, thread] : process.threads) {
    const std::vector<Sample> samples = samples_of(id);
    const Range range = after_last_reading(id, samples);
    for (size_t i = range.begin; i < range.end; ++i) unread_ms += samples[i].runs ? samples[i].length_ms : 0;
  }
  const bool takes_all = surplus_ms <= most_ended_scale * unread_ms;
  ended_scale_ = takes_all ? surplus_ms / unread_ms : most_ended_scale;
  ended_rest_ms_ = takes_all ? 0 : surplus_ms - ended_scale_ * unread_ms;
}

std::vector<CpuSharing::Sample> CpuSharing::samples_of(ThreadId thread) const {
  std::vector<Sample> samples;
  const SampledThread* const found = process_.threads.find(thread);
  if (found == nullptr) return samples;
  const Rounds& rounds = process_.rounds;
  found->for_each_run([&](const SampleRun& run) {
    const bool runs = is_running(places_.state_of(run));
    for (size_t round = run.first_round; round < run.end_round(); ++round) {
      samples.push_back({rounds.times_ms[round], std::max(rounds.lengths_ms[round], least_length_ms), runs});
    }
  });
  return samples;
}

CpuSharing::Range CpuSharing::between(const std::vector<Sample>& samples, double begin_ms, double end_ms) {
  const auto first_after = [&samples](double time_ms) {
    const auto is_later = [](double time, const Sample& sample) { return time < sample.time_ms; };
    return static_cast<size_t>(std::upper_bound(samples.begin(), samples.end(), time_ms, is_later) -
                               samples.begin());
  };
  const size_t begin = first_after(begin_ms);
  return {begin, std::max(begin, first_after(end_ms))};
}

// A thread that is still sampled two polls after its last change has not ended, but stands still.
CpuSharing::Range CpuSharing::after_last_reading(ThreadId thread, const std::vector<Sample>& samples) const {
  const std::vector<ProcessReadings::Poll>& polls = readings_.polls;
  const ThreadReadings* const found = readings_.threads.find(thread);
  if (found == nullptr) return between(samples, polls.front().time_ms, polls.back().time_ms);
  const size_t poll = found->changes.empty() ? 0 : found->changes.back().poll;
  if (samples.empty() || samples.back().time_ms > polls[std::min(poll + 2, polls.size() - 1)].time_ms)
    return {};
  return between(samples, polls[poll].time_ms, forever_ms);
}

ThreadShares CpuSharing::shares_of(ThreadId thread) const {
  const std::vector<Sample> samples = samples_of(thread);
  ThreadShares shares{std::vector<double>(samples.size()), {}};
  const Range unread = after_last_reading(thread, samples);
  for (size_t i = unread.begin; i < unread.end; ++i) {
    if (samples[i].runs) shares.cpu_ms[i] = ended_scale_ * samples[i].length_ms;
  }
  const ThreadReadings* const found = readings_.threads.find(thread);
  if (found == nullptr) return shares;

  Sharer sharer(samples, shares.cpu_ms);
  for (const ThreadUse& change : found->changes) {
    if (change.cpu_ms == 0) continue;
    const double begin_ms = readings_.begin_ms(change);
    if (begin_ms > last_round_ms()) break;
    const double end_ms = readings_.end_ms(change);
    const double lead_ms = thread_start_ms + (end_ms - begin_ms) + 2 * process_.rounds.usual_gap_ms;
    if (samples.empty() || end_ms < samples.front().time_ms - lead_ms || begin_ms > samples.back().time_ms) {
      shares.unsampled.push_back({end_ms, change.cpu_ms});
    } else {
      sharer.add(between(samples, begin_ms, end_ms), change.cpu_ms);
    }
  }
  sharer.finish();
  return shares;
}

std::vector<UnsampledCpu> CpuSharing::rest_of_ended_threads() const {
  std::vector<UnsampledCpu> parts;
  if (ended_rest_ms_ <= 0) return parts;
  double sum_ms = 0;
  for (const ProcessReadings::Poll& poll : readings_.polls) sum_ms += std::max(0.0, poll.surplus_ms);
  for (const ProcessReadings::Poll& poll : readings_.polls) {
    if (poll.surplus_ms > 0) parts.push_back({poll.time_ms, ended_rest_ms_ * poll.surplus_ms / sum_ms});
  }
  return parts;
}

}  // namespace pvanalyze
