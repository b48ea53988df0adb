#include "pvanalyze/record/sampler/short_threads.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "pvanalyze/base/ranking.h"

namespace pvanalyze::record {
namespace {

using std::chrono::nanoseconds;

// A thread loses half an interval on average. Close sampling costs its threads a tenth of their time, so it
// waits until that loss is 5% of the profile and 1% of a core.
constexpr size_t many_thread_ends = 25;
constexpr uint64_t most_samples_for_each_end = 10;
constexpr std::chrono::seconds thread_memory{1};

// Each costs an event for each processor at every renewal.
constexpr size_t most_watched_starters = 16;

// A renewal returns the threads that live on to the usual interval. It also changes the close one: threads
// that all do the same would else be met at the same places.
constexpr Milliseconds close_sampling_term{60};
constexpr nanoseconds shortest_close_interval{100'000};
constexpr double close_interval_range = 4;

nanoseconds scaled(nanoseconds time, double factor) {
  return std::chrono::duration_cast<nanoseconds>(time * factor);
}

}  // namespace

double ShortThreads::EvenFractions::next() {
  return last_ = std::fmod(last_ + std::numbers::phi, 1.0);
}

bool ShortThreads::is_close(const PerfSample& sample) {
  return sample.interval <= scaled(shortest_close_interval, close_interval_range);
}

void ShortThreads::note(const PerfThreadStart& start, Instant now) {
  Starter& starter = starters_[start.starter];
  starter = {starter.starts + 1, now};
}

void ShortThreads::note(const PerfThreadEnd& end, Instant now) {
  starters_.erase(end.thread);
  last_ends_.push_back({now, kept_samples_});
  if (last_ends_.size() > many_thread_ends) last_ends_.pop_front();
}

void ShortThreads::steer(Instant now) {
  if (now < renewal_) return;
  const std::vector<uint32_t> starters = threads_to_watch(now);
  if (starters.empty() && !samples_closely()) return;
  const nanoseconds interval =
      scaled(shortest_close_interval, std::pow(close_interval_range, interval_choices_.next()));
  const bool is_allowed = rings_.sample_closely(starters, interval);
  close_interval_ = is_allowed && !starters.empty() ? std::optional(interval) : std::nullopt;
  closely_sampled_.clear();
  renewal_ = now + close_sampling_term;
}

bool ShortThreads::do_threads_end_often(Instant now) const {
  return last_ends_.size() == many_thread_ends && now - last_ends_.front().time <= thread_memory &&
         kept_samples_ - last_ends_.front().kept_samples <= many_thread_ends * most_samples_for_each_end;
}

// Those that have started the most threads.
std::vector<uint32_t> ShortThreads::threads_to_watch(Instant now) {
  std::erase_if(starters_,
                [now](const auto& starter) { return now - starter.second.last_start > thread_memory; });
  std::vector<uint32_t> threads;
  if (!do_threads_end_often(now)) return threads;
  for (const auto& [thread, starter] : starters_) threads.push_back(thread);
  rank_by(threads, [this](uint32_t thread) { return starters_.at(thread).starts; });
  threads.resize(std::min(threads.size(), most_watched_starters));
  return threads;
}

// A closely sampled thread gets the usual samples too, and the first of those comes after a close one.
bool ShortThreads::keeps(const PerfSample& sample) {
  const bool is_kept = is_close(sample) ? keeps_close(sample) : !closely_sampled_.contains(sample.thread);
  if (is_kept) ++kept_samples_;
  return is_kept;
}

bool ShortThreads::keeps_close(const PerfSample& sample) {
  if (sample.interval != close_interval_) return false;  // from before the renewal
  closely_sampled_.try_emplace(sample.thread, true);
  unkept_ += sample.interval;
  if (unkept_ < due_at_) return false;
  unkept_ -= kept_weight;
  due_at_ = scaled(kept_weight, due_choices_.next());
  return true;
}

}  // namespace pvanalyze::record
