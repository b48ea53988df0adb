// A subject's columns in the table of a machine's processes. That table takes a pass over all of them, so a
// tally does as little as it can.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/base/units.h"
#include "pvanalyze/trace/analyzer.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze {

struct ProcessColumn {
  std::string_view key;  // in JSON
  std::string_view title;
  Unit unit;
};

// What one subject says of one process.
struct ProcessShare {
  std::vector<std::optional<double>> values;  // one for each column
  std::string words;                          // the same as a phrase; empty if there is nothing to say
};

// Its constructor takes the Dispatcher and the TraceHeader.
class ProcessTally : Analyzer {
 public:
  virtual ~ProcessTally() = default;

  // Called once, after the pass and before the other.
  virtual void finish(const PassReport& /*report*/) {}
  virtual ProcessShare share_of(ProcessId process) = 0;
};

template <class Type>
std::unique_ptr<ProcessTally> make_tally(Dispatcher& events, const TraceHeader& header) {
  return std::make_unique<Type>(events, header);
}

struct ProcessColumns {
  std::vector<ProcessColumn> columns;
  std::unique_ptr<ProcessTally> (*make)(Dispatcher& events, const TraceHeader& header);
  bool measures_work = false;  // its first column ranks the processes, and so stands first
};

}  // namespace pvanalyze
