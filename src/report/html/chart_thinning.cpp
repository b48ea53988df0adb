#include "pvanalyze/report/html/chart_thinning.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <vector>

#include "pvanalyze/base/units.h"

namespace pvanalyze {
namespace {

std::set<size_t> points_to_keep(const Chart& chart, size_t most_points) {
  const size_t count = chart.times_ms.size();
  std::vector<double> totals(count);
  for (const Chart::Series& series : chart.series) {
    for (size_t point = 0; point < count; ++point) totals[point] += series.values[point].value_or(0);
  }
  const size_t stretches = std::max<size_t>(1, (most_points - 2) / (chart.series.size() + 2));
  const double span_ms = std::fmax(chart.times_ms.back() - chart.times_ms.front(), 1e-6);
  const auto stretch_of = [&](size_t point) {
    const double share = (chart.times_ms[point] - chart.times_ms.front()) / span_ms;
    return std::fmin(std::floor(share * static_cast<double>(stretches)), static_cast<double>(stretches - 1));
  };

  std::vector<size_t> points(count);
  std::iota(points.begin(), points.end(), 0);
  std::set<size_t> kept{0, count - 1};
  for (auto first = points.begin(); first != points.end();) {
    const auto end = std::find_if(first + 1, points.end(),
                                  [&](size_t point) { return stretch_of(point) != stretch_of(*first); });
    const auto by = [](const auto& values) {
      return [&values](size_t a, size_t b) { return values[a] < values[b]; };
    };
    kept.insert({*std::min_element(first, end, by(totals)), *std::max_element(first, end, by(totals))});
    for (const Chart::Series& series : chart.series)
      kept.insert(*std::max_element(first, end, by(series.values)));
    first = end;
  }
  return kept;
}

}  // namespace

Chart thinned_chart(const Chart& chart, size_t most_points) {
  Chart thin = chart;
  if (chart.times_ms.size() <= most_points) return thin;
  const std::set<size_t> kept = points_to_keep(chart, most_points);
  const auto keep = [&kept](auto& values) {
    size_t size = 0;
    for (const size_t point : kept) values[size++] = values[point];
    values.resize(size);
  };
  keep(thin.times_ms);
  for (Chart::Series& series : thin.series) keep(series.values);
  thin.caption +=
      fmt::format("{}Thinned to {} of {} points: the highest and the lowest of each stretch of time.",
                  thin.caption.empty() ? "" : " ", grouped(kept.size()), grouped(chart.times_ms.size()));
  return thin;
}

}  // namespace pvanalyze
