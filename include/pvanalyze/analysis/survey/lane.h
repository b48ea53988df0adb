// A subject over time, as `timeline` shows it: its results, divided into buckets of equal length.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/stacks/call_sites.h"
#include "pvanalyze/analysis/survey/survey.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze {

struct LaneBucket {
  double height = 0;  // of its bar in text
  bool has_events = false;
  std::vector<Member> members;      // of its JSON object
  std::string count;                // the cell under Lane::count_title
  std::optional<FrameName> method;  // the cell under Lane::method_title
};

// What the lanes of one pass share.
struct LaneInputs {
  Dispatcher& events;
  const TraceHeader& header;
  Buckets buckets;
  std::optional<CallSites> sites_if_needed;

  CallSites& sites() { return sites_if_needed ? *sites_if_needed : sites_if_needed.emplace(events); }
};

class LaneAnalyzer : Analyzer {
 public:
  virtual ~LaneAnalyzer() = default;

  // Called once, after the pass. It gives one for each bucket.
  virtual std::vector<LaneBucket> finish(const PassReport& report) = 0;

  // After that: what its figures rest on.
  virtual std::vector<Trait> traits() { return {}; }
};

template <class Type>
std::unique_ptr<LaneAnalyzer> make_lane(LaneInputs& inputs) {
  return std::make_unique<Type>(inputs);
}

struct Lane {
  std::string_view name;
  std::unique_ptr<LaneAnalyzer> (*make)(LaneInputs& inputs);
  std::string_view title;  // of the column with the heights
  int decimals = 0;
  bool is_default = false;

  // A lane may add a column of counts at the start of the row, and one of methods at its end.
  std::string_view count_title;
  std::string_view method_title;
  std::string_view legend;  // a sentence under the table
};

}  // namespace pvanalyze
