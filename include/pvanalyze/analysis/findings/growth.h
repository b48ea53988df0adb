// Tells what keeps growing from what warms up and then levels off, or fills and empties.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/counters/resource_usage.h"
#include "pvanalyze/analysis/stacks/stack_counts.h"
#include "pvanalyze/analysis/survey/survey.h"

namespace pvanalyze {

struct Growth {
  double from = 0;
  double to = 0;
  double duration_ms = 0;

  double amount() const { return to - from; }
};

// Nothing unless the level's low point rises in each quarter of the time. The points must be in time order.
std::optional<Growth> steady_growth(const std::vector<Level::Point>& points, double from_ms, double to_ms);

// The same over a survey's window.
std::optional<Growth> steady_growth(const Level& level, const Survey& survey);

// Counts what happens again at a stack where it has happened before. What a program does once, as it starts
// or first meets a kind of work, is not counted.
class Repeats {
 public:
  void add(CallSites& sites, const Event& event);
  void take_one_back(const Event& event);

  const Level& count() const { return level_; }
  std::vector<OriginWeight> weights() const { return stacks_.weights(); }

 private:
  StackCounts stacks_;
  Level level_;
  double count_ = 0;
};

// For the rules that read what the operating system or the runtime's counters say of a process.
struct ResourcesPart final : SurveyPart {
  explicit ResourcesPart(Survey& survey) : usage(survey.events()) {}

  ResourceUsage usage;
};

}  // namespace pvanalyze
