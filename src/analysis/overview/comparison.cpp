#include "pvanalyze/analysis/overview/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "pvanalyze/base/ranking.h"

namespace pvanalyze {
namespace {

using Amounts = std::vector<std::optional<double>>;

Change change_from(Change change, Amounts bases) {
  std::sort(bases.begin(), bases.end());
  if (bases.empty() || !bases.front()) return change;
  change.base = (*bases[(bases.size() - 1) / 2] + *bases[bases.size() / 2]) / 2;
  change.least_base = bases.front();
  change.most_base = bases.back();
  return change;
}

template <class ValueOf>
Change metric_change(size_t index, std::span<const Measurements> bases, const Measurements& now,
                     ValueOf value_of) {
  const Metric& metric = all_metrics().at(index);
  Amounts before;
  for (const Measurements& base : bases) before.push_back(value_of(base.metrics[index]));
  return change_from({FrameName::of_label(metric.name),
                      metric.unit,
                      {},
                      value_of(now.metrics[index]),
                      now.per_second && metric.grows_with_time},
                     before);
}

std::vector<Change> list_changes(size_t index, std::span<const Measurements> bases, const Measurements& now) {
  const Breakdown& breakdown = *now.lists[index].breakdown;
  const std::optional<double> absent = breakdown.absent_is_zero ? std::optional(0.0) : std::nullopt;
  OrderedMap<FrameName, Amounts> by_name;  // each baseline's amount, then the new one
  for (size_t side = 0; side <= bases.size(); ++side) {
    const std::optional<NamedAmounts>& amounts =
        (side < bases.size() ? bases[side] : now).lists[index].amounts;
    if (!amounts) return {};
    for (const auto& [name, amount] : *amounts) {
      by_name[name].resize(bases.size() + 1, absent);
      by_name[name][side] = amount;
    }
  }
  std::vector<Change> rows;
  for (const auto& [name, amounts] : by_name) {
    rows.push_back(
        change_from({name, breakdown.unit, {}, amounts.back(), now.per_second && breakdown.grows_with_time},
                    Amounts(amounts.begin(), amounts.end() - 1)));
  }
  std::erase_if(rows, [](const Change& row) { return row.difference().value_or(0) == 0; });
  rank_by(rows, [](const Change& row) { return std::abs(*row.difference()); });
  return rows;
}

}  // namespace

std::optional<double> Change::difference() const {
  if (!base || !now) return std::nullopt;
  return *now - *base;
}

std::optional<double> Change::percent() const {
  if (!base || !now) return std::nullopt;
  if (*base > 0) return percent_of(*now - *base, *base);
  return *now > 0 ? std::numeric_limits<double>::infinity() : 0;
}

std::string Change::text_of(std::optional<double> amount) const {
  return amount_text(amount, unit) + (amount && is_rate ? "/s" : "");
}

std::string Change::percent_text() const {
  const std::optional<double> share = percent();
  if (!share) return std::string(not_available);
  return std::isinf(*share) ? "new" : fmt::format("{:+.1f}%", round_to(*share, 1) + 0.0);
}

Comparison compare(std::span<const Measurements> bases, const Measurements& now) {
  Comparison comparison;
  size_t metric = 0;
  for (const Subject* const subject : all_subjects()) {
    for (const size_t end = metric + subject->metrics.size(); metric < end; ++metric) {
      const Change change =
          metric_change(metric, bases, now, [](const Reading& reading) { return reading.value; });
      if (change.base || change.now || !subject->is_rare) comparison.metrics.push_back(change);
    }
  }
  for (size_t index = 0; index < now.lists.size(); ++index)
    comparison.lists.push_back({now.lists[index].breakdown, list_changes(index, bases, now)});
  comparison.cpu_basis = now.cpu_basis;
  for (const Measurements& base : bases) {
    if (!base.cpu_basis) continue;
    const CpuBasis so_far = comparison.cpu_basis.value_or(*base.cpu_basis);
    comparison.mixes_cpu_bases = comparison.mixes_cpu_bases || so_far != *base.cpu_basis;
    comparison.cpu_basis = std::min(so_far, *base.cpu_basis);
  }
  return comparison;
}

Change gated_change(size_t metric, std::span<const Measurements> bases, const Measurements& now,
                    bool missing_is_zero) {
  return metric_change(metric, bases, now,
                       [missing_is_zero](const Reading& reading) -> std::optional<double> {
                         if (reading.none_happened || missing_is_zero) return reading.value.value_or(0);
                         return reading.value;
                       });
}

}  // namespace pvanalyze
