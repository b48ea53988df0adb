// Waits for locks.
#include <fmt/format.h>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/locks/locks_subject.h"
#include "pvanalyze/analysis/stacks/recording_work.h"

namespace pvanalyze {
namespace {

constexpr Threshold contention_threshold{100, 5};  // ms, and percent of the time

Findings find_contention(const Survey& survey) {
  const auto& part = survey.part<LocksPart>();
  // Waits that never end have findings of their own.
  std::vector<OriginWeight> weights = part.contention.weights(false);
  RecordingWork recording(part.sites);
  std::erase_if(weights,
                [&recording](const OriginWeight& entry) { return recording.includes(entry.origin.site); });
  Weight waits;
  for (const OriginWeight& entry : weights) waits += entry.weight;
  if (!contention_threshold.is_reached(waits.amount, survey.percent_of_time(waits.amount))) return {};
  Finding finding{fmt::format("{} took {:.1f} ms", counted(waits.samples, "wait"), waits.amount),
                  {"contention", "--stacks"},
                  waits.amount};
  const std::vector<HeavyFrame> waiters = heavy_frames(survey, weights, RuntimeFrames::lock_taking);
  if (!waiters.empty()) {
    finding.evidence +=
        fmt::format(", {:.0f}% of that in {}", waiters.front().percent, waiters.front().words);
    finding.place = waiters.front().place;
  }
  finding.evidence += ".";
  return {finding};
}

}  // namespace

std::vector<Rule> lock_rules() {
  return {
      {.code = "contention",
       .title = "Lock contention",
       .cure =
           "Move slow work and I/O out of the lock, split the lock by key, or use a concurrent collection.",
       .find = find_contention}};
}

}  // namespace pvanalyze
