#include "pvanalyze/analysis/requests/request_places.h"

#include <algorithm>

namespace pvanalyze {

std::optional<PlaceShare> main_place(const ActivityRow& row, AwaitPlaces& places) {
  OrderedMap<FrameName, double> times_ms;
  for (const auto& [where, time_ms] : row.times_by_place_ms) {
    if (const std::optional<FrameName> place = places.place_of(where)) times_ms[*place] += time_ms;
  }
  const auto longest = std::max_element(times_ms.begin(), times_ms.end(),
                                        [](const auto& a, const auto& b) { return a.second < b.second; });
  if (longest == times_ms.end()) return std::nullopt;
  return PlaceShare{longest->first, percent_of(longest->second, row.total_ms)};
}

std::optional<FrameName> place_of(const ActivityRow& row, AwaitPlaces& places) {
  const std::optional<PlaceShare> main = main_place(row, places);
  return main ? std::optional(main->place) : std::nullopt;
}

std::vector<OriginWeight> thread_time_stacks(const TimeUse& use, const TimeEvidence& evidence,
                                             ProcessId process, double sample_ms) {
  std::vector<OriginWeight> stacks;
  const auto add = [&](SiteId site, double time_ms) { stacks.push_back({{{process}, site}, {time_ms, 1}}); };
  for (const auto& [site, time_ms] : use.sampled_ms) add(site, time_ms);
  if (!stacks.empty()) return stacks;
  for (const auto& [site, count] : use.kernel_samples) add(site, static_cast<double>(count) * sample_ms);
  for (const auto& [wait, site] : evidence.long_waits) {
    for (const ThreadVisit& visit : use.long_visits) {
      const double shared_ms = std::min(wait.end_ms, visit.end_ms) - std::max(wait.begin_ms, visit.begin_ms);
      if (wait.thread == visit.thread && shared_ms > 0) add(site, shared_ms);
    }
  }
  return stacks;
}

}  // namespace pvanalyze
