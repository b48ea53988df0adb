#include "pvanalyze/analysis/overview/gate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/option_values.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze {
namespace {

struct Suffix {
  Unit unit;
  std::string_view text;
  double factor;
};

constexpr auto limit_suffixes = std::to_array<Suffix>({
    {Unit::milliseconds, "us", 1e-3},
    {Unit::milliseconds, "ms", 1},
    {Unit::milliseconds, "s", 1e3},
    {Unit::milliseconds, "m", 60e3},
    {Unit::milliseconds, "min", 60e3},
    {Unit::milliseconds, "h", 3600e3},
    {Unit::bytes, "B", 1},
    {Unit::bytes, "KB", 1e3},
    {Unit::bytes, "MB", 1e6},
    {Unit::bytes, "GB", 1e9},
    {Unit::bytes, "KiB", 0x1p10},
    {Unit::bytes, "MiB", 0x1p20},
    {Unit::bytes, "GiB", 0x1p30},
});

// The parts between the words "and", in any case, or "&&".
std::vector<std::string> split_at_and(std::string_view condition) {
  std::vector<std::string> parts(1);
  for (const std::string_view word : split(condition, ' ')) {
    if (equals_ignoring_case(word, "and") || word == "&&") {
      parts.emplace_back();
    } else {
      parts.back() += fmt::format("{} ", word);
    }
  }
  return parts;
}

std::string missing_text(const Change& change, size_t base_count) {
  std::string_view where = change.base ? "the new trace" : "both traces";
  if (change.now) where = base_count > 1 ? "a base trace" : "the base trace";
  return fmt::format("{} is missing from {}", change.name.full(), base_count == 0 ? "the trace" : where);
}

std::string change_text(const Change& change) {
  if (!change.base) return fmt::format("{} is {}", change.name.full(), change.text_of(change.now));
  return fmt::format("{} went from {} to {} ({})", change.name.full(), change.text_of(change.base),
                     change.text_of(change.now), change.percent_text());
}

const Gap* gap_in(const Measurements& trace, const Metric& metric) {
  const auto found = std::find_if(trace.gaps.begin(), trace.gaps.end(),
                                  [&metric](const Gap& gap) { return gap.bears_on(metric.name); });
  return found == trace.gaps.end() ? nullptr : &*found;
}

}  // namespace

Gate::Gate(std::string condition) : condition_(std::move(condition)) {
  for (const std::string& part : split_at_and(condition_)) tests_.push_back(read_test(part));
}

Gate::Test Gate::read_test(std::string_view text) const {
  const size_t at = text.find_first_of("<>");
  if (at == std::string_view::npos) refuse("it has no > or <; in a shell, put it in quotes");
  std::vector<std::string> names;
  for (const Metric& metric : all_metrics()) names.emplace_back(metric.name);
  Test test{parse_choice("the metric in --fail-if", trim(text.substr(0, at)), names), text[at] == '>',
            text.substr(at + 1).starts_with('=')};
  read_limit(trim(text.substr(at + (test.includes_equal ? 2 : 1))), test);
  return test;
}

void Gate::read_limit(std::string_view text, Test& test) const {
  const bool has_sign = text.starts_with('+') || text.starts_with('-');
  const double sign = text.starts_with('-') ? -1 : 1;
  if (has_sign) text.remove_prefix(1);
  const std::optional<double> number = take_number(text);
  if (!number) refuse("it has no number after its > or <");
  test.limit = sign * *number;
  test.basis = has_sign ? Basis::difference : Basis::level;

  text = trim(text);
  if (text.empty()) return;
  if (text == "%") {
    if (!has_sign) refuse("a percentage is a change, and needs its + or -");
    test.basis = Basis::percent;
    return;
  }
  const Metric& metric = all_metrics()[test.metric];
  for (const Suffix& suffix : limit_suffixes) {
    if (suffix.unit != metric.unit || !equals_ignoring_case(suffix.text, text)) continue;
    test.limit *= suffix.factor;
    return;
  }
  refuse(fmt::format("'{}' is no unit of {}", text, metric.name));
}

void Gate::refuse(std::string_view problem) const {
  throw UsageError(
      fmt::format("--fail-if takes a condition such as 'gc.pause>+10%' or 'gc.pause.p99>50ms', not '{}': {}",
                  condition_, problem));
}

bool Gate::needs_baseline() const {
  return std::any_of(tests_.begin(), tests_.end(),
                     [](const Test& test) { return test.basis != Basis::level; });
}

std::optional<bool> Gate::Test::holds(const Change& change) const {
  std::optional<double> value = change.now;
  if (basis != Basis::level) value = basis == Basis::percent ? change.percent() : change.difference();
  if (!value) return std::nullopt;
  return *value == limit ? includes_equal : (*value > limit) == is_upper;
}

std::optional<std::string> Gate::Test::doubt(std::span<const Measurements> bases,
                                             const Measurements& now) const {
  const Metric& tested = all_metrics()[metric];
  // What is missing could only add to a count or a total. A rate or a percentile could move either way.
  const bool can_only_rise = tested.grows_with_time && !now.per_second;
  if (const Gap* const gap = gap_in(now, tested); gap != nullptr && (is_upper || !can_only_rise))
    return fmt::format("the {}trace is incomplete: {}", bases.empty() ? "" : "new ", gap->cause);
  if (basis == Basis::level || (is_upper && can_only_rise)) return std::nullopt;
  for (const Measurements& base : bases) {
    if (const Gap* const gap = gap_in(base, tested)) return "a base trace is incomplete: " + gap->cause;
  }
  return std::nullopt;
}

Verdict Gate::judge(std::span<const Measurements> bases, const Measurements& now, Leniency leniency) const {
  Verdict verdict{condition_, false};
  std::vector<std::string> evidence;
  for (const Test& test : tests_) {
    const Change change = gated_change(test.metric, bases, now, leniency.missing_is_zero);
    const std::optional<bool> holds = test.holds(change);
    std::string text = holds ? change_text(change) : missing_text(change, bases.size());
    if (!holds) {
      verdict.lacks_metric = true;
    } else if (!*holds) {
      const std::optional<std::string> doubt =
          leniency.allows_incomplete ? std::nullopt : test.doubt(bases, now);
      (doubt ? verdict.is_in_doubt : verdict.passed) = true;
      if (doubt) text += ", but " + *doubt;
    }
    if (std::find(evidence.begin(), evidence.end(), text) == evidence.end())
      evidence.push_back(std::move(text));
  }
  if (verdict.passed) verdict.lacks_metric = verdict.is_in_doubt = false;
  verdict.evidence = fmt::format("{}", fmt::join(evidence, "; "));
  return verdict;
}

}  // namespace pvanalyze
