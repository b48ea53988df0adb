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

// Nothing unless its low point rises in each quarter of the time in which it was read.
std::optional<Growth> steady_growth(const Level& level);

// Counts what happens again at a stack where it has happened before. What a program does once, as it starts
// or first meets a kind of work, is not counted.
class Repeats : Analyzer {
 public:
  explicit Repeats(Dispatcher& events);

  void add(CallSites& sites, const Event& event);
  void take_one_back(const Event& event);

  // After the pass. Nothing unless they went on throughout the window.
  std::optional<Growth> growth(const Survey& survey) const;
  std::vector<OriginWeight> weights() const { return stacks_.weights(); }

 private:
  StackCounts stacks_;
  Level level_;
  double count_ = 0;
  double stopped_ms_ = forever_ms;  // the rundown that follows can take seconds
};

// For the rules that read what the operating system or the runtime's counters say of a process.
struct ResourcesPart final : SurveyPart {
  explicit ResourcesPart(Survey& survey) : usage(survey.events()) {}

  ResourceUsage usage;
};

}  // namespace pvanalyze
