#include "pvanalyze/analysis/overview/gaps.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace pvanalyze {
namespace {

// A warning that is not listed here puts every metric in doubt.
Gap gap_for(const Warning& warning) {
  static const std::map<std::string_view, std::vector<std::string_view>> limited_doubts{
      {"unnamedFrames", {}},
      {"unnamedTypes", {}},
      {"missingSeries", {}},
      {"lostSamples", {"cpu."}},
      {"incompleteSnapshot", {"heap."}},
      {"tooManyActivities", {"requests.", "calls.", "db."}},
  };
  Gap gap{fmt::format("it has the warning {}", warning.code)};
  if (const auto doubts = limited_doubts.find(warning.code); doubts != limited_doubts.end())
    gap.prefixes = doubts->second;
  gap.spares_duration = warning.code == "lostEvents" || warning.code == "shortPayloads";
  return gap;
}

}  // namespace

bool Gap::bears_on(std::string_view metric) const {
  if (!prefixes) return !spares_duration || metric != "duration";
  return std::any_of(prefixes->begin(), prefixes->end(),
                     [metric](std::string_view prefix) { return metric.starts_with(prefix); });
}

std::vector<Gap> gaps_of(std::span<const Warning> warnings,
                         const std::optional<std::string>& program_failure) {
  std::vector<Gap> gaps;
  if (program_failure) gaps.push_back({*program_failure});
  for (const Warning& warning : warnings) gaps.push_back(gap_for(warning));
  return gaps;
}

}  // namespace pvanalyze
