// Something that stands out in a trace, and the rule that finds it. docs/architecture.md says how to add one.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/survey/next_step.h"
#include "pvanalyze/analysis/survey/survey.h"
#include "pvanalyze/analysis/survey/threshold.h"

namespace pvanalyze {

struct Finding {
  std::string evidence;  // whole sentences: what is wrong, and how much it costs
  NextStep next;
  std::optional<double> cost_ms;   // a rough guess at the time involved
  std::optional<FrameName> place;  // in the user's own code, with its line if that is known
  std::string endpoint;            // if it concerns one alone
  std::string_view cure;           // where more is known than the rule's says
};

using Findings = std::vector<Finding>;

// Findings are ranked by this, and then by their cost.
enum class Urgency : uint8_t {
  slows,
  stalls,     // it holds up all other work too
  grows,      // it will end in a failure
  fails,      // some work is not getting done at all
  qualifies,  // it changes what all other figures mean
};

struct Rule {
  std::string_view code;
  std::string_view title;
  std::string_view cure;                   // what usually helps, in a sentence or two
  Findings (*find)(const Survey& survey);  // it may read the part of any subject
  Urgency urgency = Urgency::slows;

  // The codes of its possible causes. Those in the first list rank above it, unless they cost too little to
  // explain it. Beside those in the second it says nothing more, and is left out. Neither holds between
  // findings of two different endpoints.
  std::vector<std::string_view> symptom_of;
  std::vector<std::string_view> replaced_by;

  SurveyPart& (*join)(Survey& survey) = nullptr;  // join_survey<Part>, for analyzers that no subject has
};

}  // namespace pvanalyze
