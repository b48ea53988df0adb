// The first of these that fits a place decides:
//   1. The runtime's GC poll runs.
//   2. A method that only waits, such as Thread.Sleep, waits.
//   3. A place that was never marked external runs.
//   4. A method that waits when external, such as Monitor.Enter or a blocking socket call, waits.
//   5. A place where a thread stood during a contention waits.
//   6. With the kernel's readings: it waits if they often found threads asleep there, or if the thread's
//      counters stood still for half its samples.
//   7. Without them: it is "parked", which is waiting on a guess, if half its samples lie in long stays.
//   8. Any other place runs.
#include "pvanalyze/analysis/cpu/waiting_places.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pvanalyze {
namespace {

constexpr uint64_t long_stay_samples = 8;
constexpr double long_stay_ms = 100;

// A reading votes for the nearest sample of its thread, if that is this close.
constexpr double vote_reach_ms = 5;
constexpr uint64_t least_votes_asleep = 2;
constexpr double least_share_asleep = 0.2;

struct PlaceKey {
  uint64_t address = 0;
  WaitSign sign{};

  bool operator==(const PlaceKey&) const = default;
  size_t hash() const { return hash_of(address, sign); }
};

// Consecutive samples of a thread with the very same addresses.
struct StayInPlace {
  StackId stack = StackId::none;
  std::vector<SampleRun> runs;

  bool is_long_and_external(const Rounds& rounds) const {
    uint64_t samples = 0;
    uint64_t external = 0;
    for (const SampleRun& run : runs) {
      samples += run.length;
      if (!run.traits.is_managed) external += run.length;
    }
    return samples >= long_stay_samples && 2 * external > samples &&
           rounds.times_ms[runs.back().end_round() - 1] - rounds.times_ms[runs.front().first_round] >=
               long_stay_ms;
  }
};

}  // namespace

WaitingPlaces::WaitingPlaces(const SampledProcess& process, CallSites& sites, WaitSigns& signs,
                             PlaceNumbers& numbers)
    : process_(process), numbers_(numbers) {
  constexpr uint32_t unnumbered = UINT32_MAX;
  Interner<PlaceKey> keys;
  const auto add_run = [&](const SampleRun& run) {
    if (numbers.size() <= index_of(run.site)) numbers.resize(index_of(run.site) + 1, unnumbered);
    uint32_t& number = numbers[index_of(run.site)];
    if (number == unnumbered) {
      const std::vector<Location>& stack = sites.locations(run.site);
      const PlaceKey key{stack.empty() ? 0 : stack.front().address, signs.of(stack)};
      number = keys.intern(key);
      if (number == places_.size()) places_.push_back({key.sign});
    }
    Place& place = places_[number];
    place.samples += run.length;
    place.was_external = place.was_external || !run.traits.is_managed;
    const bool waits_outside = place.sign == WaitSign::if_external || run.traits.in_contention;
    if (place.sign == WaitSign::always || (!run.traits.is_managed && place.may_wait() && waits_outside)) {
      place.waits = true;
    }
  };
  for (const auto& [id, thread] : process.threads) thread.for_each_run(add_run);
}

void WaitingPlaces::park_long_stays(const CallSites& sites) {
  still_and_nameless_ = SampleState::parked;
  std::vector<uint64_t> in_long_stays(places_.size());
  StayInPlace stay;
  const auto end_stay = [&] {
    if (stay.is_long_and_external(process_.rounds)) {
      for (const SampleRun& run : stay.runs) in_long_stays[index_at(run.site)] += run.length;
    }
    stay.runs.clear();
  };
  for (const auto& [id, thread] : process_.threads) {
    thread.for_each_run([&](const SampleRun& run) {
      const StackId stack = sites.stack_of(run.site);
      if (std::exchange(stay.stack, stack) != stack) end_stay();
      stay.runs.push_back(run);
    });
    end_stay();
  }
  for (size_t index = 0; index < places_.size(); ++index) {
    Place& place = places_[index];
    place.is_parked = place.may_wait() && 2 * in_long_stays[index] >= place.samples;
  }
}

void WaitingPlaces::unpark() {
  still_and_nameless_ = SampleState::running;
  for (Place& place : places_) place.is_parked = false;
}

void WaitingPlaces::find_sleeps(const ProcessReadings& readings) {
  std::vector<Evidence> evidence(places_.size());
  for (const auto& [id, thread] : process_.threads) {
    const ThreadReadings* const found = readings.threads.find(id);
    if (found == nullptr) continue;  // It came and went between two polls.
    count_idle(thread, found->changes, readings, evidence);
    count_votes(thread, found->changes, readings, evidence);
  }
  for (size_t index = 0; index < places_.size(); ++index) {
    Place& place = places_[index];
    const auto [idle_samples, asleep, runnable] = evidence[index];
    const bool seen_asleep =
        asleep >= least_votes_asleep &&
        static_cast<double>(asleep) >= least_share_asleep * static_cast<double>(asleep + runnable);
    if (place.may_wait() && (seen_asleep || 2 * idle_samples >= place.samples)) place.waits = true;
  }
}

// A sample is idle if its thread's counters stood still around it. The kernel adds ready time only when the
// thread gets a core, so the next change must not have enough of that to reach back to the sample.
void WaitingPlaces::count_idle(const SampledThread& thread, const std::vector<ThreadUse>& changes,
                               const ProcessReadings& readings, std::vector<Evidence>& evidence) const {
  auto next = changes.begin();
  thread.for_each_run([&](const SampleRun& run) {
    uint64_t& idle_samples = evidence[index_at(run.site)].idle_samples;
    for (size_t round = run.first_round; round < run.end_round(); ++round) {
      const double time_ms = process_.rounds.times_ms[round];
      if (time_ms <= readings.polls.front().time_ms || time_ms > readings.polls.back().time_ms) continue;
      while (next != changes.end() && readings.end_ms(*next) < time_ms) ++next;
      if (next == changes.end() || time_ms < readings.begin_ms(*next) - next->ready_ms) ++idle_samples;
    }
  });
}

// A futex sleep does not vote, because a thread that the sampler or the GC has stopped sleeps in one too.
void WaitingPlaces::count_votes(const SampledThread& thread, const std::vector<ThreadUse>& changes,
                                const ProcessReadings& readings, std::vector<Evidence>& evidence) const {
  struct Seen {
    double time_ms = -forever_ms;
    uint32_t place = 0;
  };
  auto next = changes.begin();
  Seen before;
  const auto vote_until = [&](const Seen& after) {
    for (; next != changes.end() && readings.end_ms(*next) <= after.time_ms; ++next) {
      const double time_ms = readings.end_ms(*next);
      const Seen& nearest = time_ms - before.time_ms < after.time_ms - time_ms ? before : after;
      if (std::abs(nearest.time_ms - time_ms) > vote_reach_ms) continue;
      if (next->state == collector::RunState::other_sleep) ++evidence[nearest.place].seen_asleep;
      if (next->state == collector::RunState::runnable) ++evidence[nearest.place].seen_runnable;
    }
    before = after;
  };
  thread.for_each_run([&](const SampleRun& run) {
    const uint32_t place = index_at(run.site);
    for (size_t round = run.first_round; round < run.end_round(); ++round) {
      vote_until({process_.rounds.times_ms[round], place});
    }
  });
  vote_until({forever_ms, 0});
}

}  // namespace pvanalyze
