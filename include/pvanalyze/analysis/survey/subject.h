// All that the commands about a whole trace need to know of one subject, such as the GC. To add one, write a
// function that returns its Subject, in its own folder, and call that in overview/subjects.cpp.
// locks/locks_subject.cpp is a short example.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pvanalyze/analysis/survey/lane.h"
#include "pvanalyze/analysis/survey/process_tally.h"
#include "pvanalyze/analysis/survey/stack_source.h"
#include "pvanalyze/analysis/survey/survey.h"
#include "pvanalyze/analysis/survey/time_axis.h"
#include "pvanalyze/analysis/survey/topic.h"

namespace pvanalyze {

// A number by which traces are compared, and which a gate can test.
struct Metric {
  std::string_view name;
  std::string_view meaning;
  Unit unit;
  bool grows_with_time;

  // Nothing if the window has no events for it.
  std::optional<double> (*measure)(const Survey& survey);
};

using NamedAmounts = std::vector<std::pair<FrameName, double>>;

// Amounts by name, of which `diff` lists those that changed most.
struct Breakdown {
  std::string_view key;  // in JSON
  std::string_view title;
  Unit unit;
  NamedAmounts (*measure)(const Survey& survey);
  bool grows_with_time = true;
  bool absent_is_zero = true;  // otherwise a name that only one trace has is left out
};

struct Subject {
  const Topic* topic;                             // which events it needs, and the providers that record them
  std::vector<std::string_view> commands;         // that need those events
  std::vector<std::string_view> profiles;         // of `collect`, that turn those providers on
  SurveyPart& (*join)(Survey& survey) = nullptr;  // adds its part to a survey: join_survey<ItsPart>
  std::vector<Metric> metrics;
  std::vector<Breakdown> breakdowns;
  std::optional<Lane> lane;
  std::vector<StackSource> stack_sources;
  std::unique_ptr<TimeAxisAnalyzer> (*time_axis)(Dispatcher& events) =
      nullptr;  // make_time_axis<ItsAnalyzer>
  std::optional<ProcessColumns> process_columns;
  RecordingSigns signs;
  bool is_rare = false;                             // `diff` lists its metrics only where a trace has them
  bool (*applies)(const Survey& survey) = nullptr;  // where it does not, `summary` does not mention it
};

}  // namespace pvanalyze
