#include "pvanalyze/analysis/overview/measurements.h"

#include <utility>

#include "pvanalyze/analysis/cpu/cpu_subject.h"

namespace pvanalyze {
namespace {

// The trace cannot tell what happened after it ended, so that is not zero, and must pass no gate.
bool is_past_the_end(const Survey& survey) {
  const Window& window = survey.window();
  return window.from_ms > 0 && window.from_ms < window.to_ms && survey.window_ms() <= 0;
}

std::optional<NamedAmounts> amounts_of(const Survey& survey, const Subject& subject,
                                       const Breakdown& breakdown, bool per_second) {
  if (is_past_the_end(survey)) return std::nullopt;
  NamedAmounts amounts = breakdown.measure(survey);
  if (amounts.empty() && !survey.none_happened(subject)) return std::nullopt;
  if (!per_second || !breakdown.grows_with_time) return amounts;
  if (survey.window_ms() <= 0) return std::nullopt;
  for (auto& [name, amount] : amounts) amount = survey.per_second(amount);
  return amounts;
}

}  // namespace

std::vector<Reading> read_metrics(const Survey& survey) {
  if (is_past_the_end(survey)) return std::vector<Reading>(all_metrics().size());
  std::vector<Reading> readings;
  for (const Subject* const subject : all_subjects()) {
    const bool none_happened = survey.none_happened(*subject);
    for (const Metric& metric : subject->metrics) {
      Reading reading{metric.measure(survey)};
      if (!reading.value && none_happened && metric.grows_with_time) reading.value = 0;
      // A size, such as the heap's, is there even when no event tells it.
      reading.none_happened = !reading.value && none_happened && metric.unit == Unit::milliseconds;
      readings.push_back(reading);
    }
  }
  return readings;
}

Measurements measure(const Survey& survey, std::vector<Gap> gaps, bool per_second) {
  Measurements measurements{
      read_metrics(survey), std::move(gaps), {}, per_second, survey.part<CpuPart>().basis};
  for (size_t index = 0; index < measurements.metrics.size(); ++index) {
    std::optional<double>& value = measurements.metrics[index].value;
    if (!per_second || !all_metrics()[index].grows_with_time || !value) continue;
    value = survey.window_ms() > 0 ? std::optional(survey.per_second(*value)) : std::nullopt;
  }
  for (const Subject* const subject : all_subjects()) {
    for (const Breakdown& breakdown : subject->breakdowns)
      measurements.lists.push_back({&breakdown, amounts_of(survey, *subject, breakdown, per_second)});
  }
  return measurements;
}

}  // namespace pvanalyze
