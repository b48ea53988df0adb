// Threads that will not go on by themselves.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/locks/deadlocks.h"
#include "pvanalyze/analysis/locks/locks_subject.h"
#include "pvanalyze/base/ranking.h"

namespace pvanalyze {
namespace {

constexpr size_t most_places_named = 4;
constexpr size_t most_deadlocks = 3;
constexpr size_t least_stuck_workers = 2;

int64_t thread_number(const Origin& origin) {
  return static_cast<int64_t>(origin.thread.thread);
}

// The user's own frame, or else the innermost that has a name.
std::string whereabouts(const Survey& survey, const Origin& origin) {
  if (const std::optional<FrameName> place = place_of(survey, origin)) return place_in_evidence(*place);
  const std::vector<HeavyFrame> frames = heavy_frames(survey, {{origin, {1, 1}}}, RuntimeFrames::lock_taking);
  return frames.empty() ? "unnamed code" : frames.front().words;
}

// " Thread 12 holds the lock, and is in Cart.Save().", as far as the trace tells.
std::string owner_sentence(const Survey& survey, const StuckWait& wait) {
  if (!wait.owner) return "";
  const ThreadStay* const stay =
      survey.part<LocksPart>().stays.find(ThreadKey{wait.origin.thread.process, *wait.owner});
  return fmt::format(" Thread {} holds the lock{}.", static_cast<int64_t>(*wait.owner),
                     stay == nullptr ? "" : ", and was last seen in " + whereabouts(survey, stay->origin));
}

Finding deadlock_finding(const Survey& survey, const Deadlock& cycle) {
  std::vector<std::string> steps;
  double since_ms = forever_ms;
  for (const StuckWait& wait : cycle) {
    since_ms = std::min(since_ms, wait.waited_ms);
    if (steps.size() == most_places_named) continue;
    steps.push_back(fmt::format("thread {} waits in {} for thread {}", thread_number(wait.origin),
                                whereabouts(survey, wait.origin), static_cast<int64_t>(*wait.owner)));
  }
  std::string evidence =
      fmt::format("For {}, {} have each held a lock that the next one needs: {}{}.",
                  time_in_evidence(since_ms), counted(cycle.size(), "thread"), fmt::join(steps, "; "),
                  steps.size() < cycle.size() ? "; and so on" : "");
  if (const size_t stuck = survey.part<LocksPart>().contention.stuck_waits().size(); stuck > cycle.size())
    evidence += fmt::format(" In all, {} threads are stuck at locks.", stuck);
  return {evidence, {"contention", "--stacks"}, since_ms, place_of(survey, cycle.front().origin)};
}

Findings find_deadlock(const Survey& survey) {
  const auto& part = survey.part<LocksPart>();
  std::vector<Deadlock> cycles = find_deadlocks(part.contention.stuck_waits());
  keep_top(cycles, most_deadlocks);
  Findings findings;
  for (const Deadlock& cycle : cycles) findings.push_back(deadlock_finding(survey, cycle));
  return findings;
}

// "2 in Till.Sell(), 1 in Till.Refund()"
std::string places_text(const Survey& survey, const std::vector<StuckWait>& waits) {
  OrderedMap<std::string, uint64_t> counts;
  for (const StuckWait& wait : waits) ++counts[whereabouts(survey, wait.origin)];
  std::vector<std::pair<std::string, uint64_t>> places(counts.begin(), counts.end());
  if (places.size() == 1) return "in " + places.front().first;
  rank_by(places, [](const auto& place) { return place.second; });
  keep_top(places, most_places_named);
  std::vector<std::string> phrases;
  phrases.reserve(places.size());
  for (const auto& [place, count] : places) phrases.push_back(fmt::format("{} in {}", count, place));
  return fmt::format("{}", fmt::join(phrases, ", "));
}

std::optional<FrameName> place_of_waits(const Survey& survey, const std::vector<StuckWait>& waits) {
  std::vector<OriginWeight> weights;
  weights.reserve(waits.size());
  for (const StuckWait& wait : waits) weights.push_back({wait.origin, {wait.waited_ms, 1}});
  return place_of(survey, weights);
}

// A thread of the program's own may well wait in native code for ever, but the pool's workers should not.
Findings find_stuck_workers(const Survey& survey) {
  const auto& part = survey.part<LocksPart>();
  std::vector<StuckWait> waits;
  for (const auto& [thread, stay] : part.stays) {
    if (stay.is_only && stay.is_long() && stay.is_waiting && part.sites.code().can_name(thread.process) &&
        may_wait_for_lock(part.sites, stay.origin))
      waits.push_back({stay.origin, stay.length_ms()});
  }
  if (waits.size() < least_stuck_workers) return {};
  return {{fmt::format("{} of the thread pool did not move in these {}: {}. They wait for a lock, or in a "
                       "call of native code; this runtime does not show which.",
                       counted(waits.size(), "worker"), time_in_evidence(waits.front().waited_ms),
                       places_text(survey, waits)),
           {"calltree",
            fmt::format("--stack-source waiting --tid {} --hot-path", thread_number(waits.front().origin))},
           waits.front().waited_ms,
           place_of_waits(survey, waits)}};
}

Findings find_stuck_threads(const Survey& survey) {
  const auto& part = survey.part<LocksPart>();
  std::vector<StuckWait> waits = part.contention.stuck_waits();
  std::erase_if(waits, [&part](const StuckWait& wait) { return finalizes(part.sites, wait.origin.site); });
  if (waits.empty()) return find_stuck_workers(survey);
  rank_by(waits, &StuckWait::waited_ms);

  const StuckWait& longest = waits.front();
  std::string evidence =
      fmt::format("{} waited for a lock {} {}, and never got it: {}.", counted(waits.size(), "thread"),
                  longest.began_before ? "throughout these"
                  : waits.size() == 1  ? "for"
                                       : "for up to",
                  time_in_evidence(longest.waited_ms), places_text(survey, waits));
  evidence += longest.began_before ? " That began before the recording, so no event says who holds it."
                                   : owner_sentence(survey, longest);
  return {{evidence, {"contention", "--stacks"}, longest.waited_ms, place_of_waits(survey, waits)}};
}

Findings find_blocked_finalizer(const Survey& survey) {
  const auto& part = survey.part<LocksPart>();
  const auto finding = [&survey](const Origin& origin, std::string_view verb, double length_ms,
                                 NextStep next) {
    return Finding{fmt::format("The finalizer's thread has {} in {} for {}. Until it goes on, no object with "
                               "a finalizer is freed.",
                               verb, whereabouts(survey, origin), time_in_evidence(length_ms)),
                   std::move(next), length_ms, place_of(survey, origin)};
  };
  for (const StuckWait& wait : part.contention.stuck_waits()) {
    if (!finalizes(part.sites, wait.origin.site)) continue;
    Finding blocked = finding(wait.origin, "waited for a lock", wait.waited_ms, {"contention", "--stacks"});
    blocked.evidence += owner_sentence(survey, wait);
    return {blocked};
  }
  for (const auto& [thread, stay] : part.stays) {
    if (!stay.is_long() || !part.sites.code().can_name(thread.process) ||
        !finalizes(part.sites, stay.origin.site))
      continue;
    return {finding(stay.origin, "stayed", stay.length_ms(),
                    {"calltree", fmt::format("--stack-source threadtime --tid {} --hot-path",
                                             thread_number(stay.origin))})};
  }
  return {};
}

}  // namespace

std::vector<Rule> hang_rules() {
  return {
      {.code = "deadlock",
       .title = "A deadlock",
       .cure = "Take these locks in the same order everywhere, or let go of one before taking the other.",
       .find = find_deadlock,
       .urgency = Urgency::fails},
      {.code = "stuckThreads",
       .title = "Threads are stuck at a lock",
       .cure = "If these places take each other's locks, it is a deadlock: take them in one order. Else look "
               "for an owner that blocks, or never lets go.",
       .find = find_stuck_threads,
       .urgency = Urgency::fails,
       .replaced_by = {"deadlock"}},
      {.code = "finalizerBlocked",
       .title = "The finalizer is blocked",
       .cure = "A finalizer must take no lock and do no I/O. Move that to Dispose, and dispose the object.",
       .find = find_blocked_finalizer,
       .urgency = Urgency::fails}};
}

}  // namespace pvanalyze
