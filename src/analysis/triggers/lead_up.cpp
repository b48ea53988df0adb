#include "pvanalyze/analysis/triggers/lead_up.h"

#include <algorithm>
#include <cmath>

#include "pvanalyze/base/ranking.h"

namespace pvanalyze {
namespace {

constexpr double shortest_lead_up_ms = 1000;
constexpr double shortest_usual_ms = 300;
constexpr size_t most_striking_metrics = 4;
constexpr size_t most_striking_names = 2;  // of each kind

// A second of a trace is noisy, so a change must be a doubling or a halving, and at least this large.
double least_striking_difference(const Change& change) {
  if (change.unit == Unit::milliseconds) return 30;
  if (change.unit == Unit::bytes) return 5e6;
  return change.base == 0.0 ? 0 : 5;
}

bool is_work_of_recording(const Change& change) {
  return change.name.full() == "[sampler thread]" || change.name.full() == "[.NET EventPipe thread]";
}

bool is_striking(const Change& change) {
  if (!change.difference() || is_work_of_recording(change)) return false;
  const auto [less, more] = std::minmax(*change.base, *change.now);
  return more >= 2 * less && more - less > least_striking_difference(change);
}

std::vector<Change> striking_among(std::vector<Change> changes, size_t most) {
  std::erase_if(changes, [](const Change& change) { return !is_striking(change); });
  // What grew is likelier to be the cause than what fell.
  rank_by(changes, [](const Change& change) {
    return *change.difference() / std::max(least_striking_difference(change), 1.0);
  });
  keep_top(changes, most);
  return changes;
}

}  // namespace

// What follows a trigger may be its aftermath, so that stands for the usual only if nothing came before.
LeadUpWindows lead_up_windows(const Firing& firing, double duration_ms) {
  constexpr double rounding_ms = 0.001;
  const double from_ms = std::min(firing.since_ms - rounding_ms, firing.time_ms - shortest_lead_up_ms);
  const Window moments{std::max(from_ms, 0.0), firing.time_ms + rounding_ms};
  if (moments.from_ms >= shortest_usual_ms) return {moments, Window{0, moments.from_ms - rounding_ms}};
  if (duration_ms - moments.to_ms >= shortest_usual_ms) return {moments, Window{moments.to_ms + rounding_ms}};
  return {moments, std::nullopt};
}

std::vector<Change> striking_changes(const Measurements& usual, const Measurements& moments) {
  const Comparison comparison = compare({&usual, 1}, moments);
  std::vector<Change> changes = striking_among(comparison.metrics, most_striking_metrics);
  for (const ChangeList& list : comparison.lists) {
    for (const Change& change : striking_among(list.changes, most_striking_names)) changes.push_back(change);
  }
  return changes;
}

}  // namespace pvanalyze
