// The numbers of one trace by which it is compared with others and tested by gates. They outlive its survey.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/overview/gaps.h"
#include "pvanalyze/analysis/overview/subjects.h"
#include "pvanalyze/analysis/stacks/cpu_basis.h"

namespace pvanalyze {

struct Reading {
  std::optional<double> value;  // nothing if the trace cannot tell, or if there is nothing to measure
  bool none_happened = false;   // as for the longest pause of a program that is known to have had no GC
};

// In the order of all_metrics. A count or total of what is known not to have happened is 0.
std::vector<Reading> read_metrics(const Survey& survey);

struct Measurements {
  struct List {
    const Breakdown* breakdown;
    std::optional<NamedAmounts> amounts;  // nothing if the trace cannot tell
  };

  std::vector<Reading> metrics;
  std::vector<Gap> gaps;
  std::vector<List> lists;
  bool per_second = false;
  std::optional<CpuBasis> cpu_basis;
};

// With `per_second`, whatever grows with the length of a trace is divided by that.
Measurements measure(const Survey& survey, std::vector<Gap> gaps, bool per_second);

}  // namespace pvanalyze
