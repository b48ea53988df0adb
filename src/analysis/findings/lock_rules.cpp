// Waits for locks.
#include <fmt/format.h>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/locks/locks_subject.h"

namespace pvanalyze {
namespace {

constexpr Threshold contention_threshold{100, 5};  // ms, and percent of the time

Findings find_contention(const Survey& survey) {
  const auto& part = survey.part<LocksPart>();
  const std::optional<HeaviestFrame> waiter = heaviest_frame(part.wait_sites);
  if (!waiter) return {};
  const Weight& waits = part.wait_sites->total();
  if (!contention_threshold.is_reached(waits.amount, survey.percent_of_time(waits.amount))) return {};
  return {{fmt::format("{} took {:.1f} ms, {:.0f}% of that in {}.", counted(waits.samples, "wait"),
                       waits.amount, waiter->percent, waiter->name),
           {"contention", "--stacks"},
           waits.amount}};
}

}  // namespace

std::vector<Rule> lock_rules() {
  return {{.code = "contention", .title = "Lock contention", .find = find_contention}};
}

}  // namespace pvanalyze
