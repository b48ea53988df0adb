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

}  // namespace pvanalyze
