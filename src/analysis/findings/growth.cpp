#include "pvanalyze/analysis/findings/growth.h"

#include <algorithm>
#include <array>

#include "pvanalyze/schema/clr/process_events.h"

namespace pvanalyze {
namespace {

constexpr double shortest_growth_ms = 3000;
constexpr size_t quarters = 4;
constexpr double least_share_of_a_step = 0.15;  // of the rise over all three steps; even growth has a third

std::optional<Growth> growth_between(const std::vector<Level::Point>& points, double from_ms, double to_ms) {
  if (to_ms - from_ms < shortest_growth_ms) return std::nullopt;
  const Buckets buckets{from_ms, (to_ms - from_ms) / quarters, quarters};
  std::array<std::optional<double>, quarters> lows;
  for (const auto& [time_ms, value] : points) {
    std::optional<double>& low = lows.at(buckets.of(time_ms));
    low = std::min(low.value_or(value), value);
  }
  if (std::find(lows.begin(), lows.end(), std::nullopt) != lows.end()) return std::nullopt;
  const double rise = *lows.back() - *lows.front();
  for (size_t quarter = 1; quarter < quarters; ++quarter) {
    if (rise <= 0 || *lows.at(quarter) - *lows.at(quarter - 1) < least_share_of_a_step * rise)
      return std::nullopt;
  }
  return Growth{points.front().value, points.back().value, points.back().time_ms - points.front().time_ms};
}

}  // namespace

std::optional<Growth> steady_growth(const Level& level) {
  const std::vector<Level::Point>& points = level.points();
  return points.empty() ? std::nullopt
                        : growth_between(points, points.front().time_ms, points.back().time_ms);
}

Repeats::Repeats(Dispatcher& events) {
  events.on<clr::ProcessInfo>(
      [this](const Event& event, const clr::ProcessInfo& /*info*/) { stopped_ms_ = event.time_ms; });
}

std::optional<Growth> Repeats::growth(const Survey& survey) const {
  const double from_ms = survey.window().from_ms;
  return growth_between(level_.points(), from_ms, std::min(from_ms + survey.window_ms(), stopped_ms_));
}

void Repeats::add(CallSites& sites, const Event& event) {
  // Without a stack nothing tells a repeat from a first time.
  if (event.stack != StackId::none && stacks_.add(sites, event) > 1) level_.add({}, event.time_ms, ++count_);
}

void Repeats::take_one_back(const Event& event) {
  level_.add({}, event.time_ms, --count_);
}

}  // namespace pvanalyze
