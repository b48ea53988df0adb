// A condition of `--fail-if`: one test of a metric, or several joined by "and", as in
// "gc.pause>+10% and gc.pause>+50ms".
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/overview/comparison.h"

namespace pvanalyze {

struct Verdict {
  std::string condition;
  bool passed = true;
  bool lacks_metric = false;  // it failed only because a trace cannot tell
  bool is_in_doubt = false;   // it failed only because a trace is incomplete
  std::string evidence;
};

// What the user has vouched for.
struct Leniency {
  bool missing_is_zero = false;
  bool allows_incomplete = false;
};

class Gate {
 public:
  // Throws UsageError.
  explicit Gate(std::string condition);

  const std::string& condition() const { return condition_; }

  // Whether one of its limits is a change from a baseline.
  bool needs_baseline() const;

  // It passes only if one of its tests is known not to hold.
  Verdict judge(std::span<const Measurements> bases, const Measurements& now, Leniency leniency) const;

 private:
  enum class Basis : uint8_t { level, difference, percent };

  struct Test {
    size_t metric = 0;
    bool is_upper = true;
    bool includes_equal = false;
    Basis basis = Basis::level;
    double limit = 0;

    // Nothing if a side that it needs is missing.
    std::optional<bool> holds(const Change& change) const;

    // Why it might hold if the traces were whole, though it does not as they are.
    std::optional<std::string> doubt(std::span<const Measurements> bases, const Measurements& now) const;
  };

  Test read_test(std::string_view text) const;
  void read_limit(std::string_view text, Test& test) const;
  [[noreturn]] void refuse(std::string_view problem) const;

  std::string condition_;
  std::vector<Test> tests_;
};

}  // namespace pvanalyze
