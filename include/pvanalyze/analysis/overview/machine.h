// The processes of a recording of a whole machine, each with a few figures of its own. It covers the window.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/events/event_census.h"
#include "pvanalyze/analysis/processes/processes.h"
#include "pvanalyze/analysis/survey/process_tally.h"

namespace pvanalyze {

struct ProcessFigures {
  Process process;
  bool is_dotnet = false;                     // it has written the runtime's events, or loaded a runtime
  uint64_t own_events = 0;                    // they rank the processes where there is no CPU time
  double work = 0;                            // CPU time, where the trace tells it
  std::vector<std::optional<double>> values;  // one for each of `process_columns`
  std::vector<std::string> phrases;           // the same in words
};

// Those of all subjects.
std::vector<ProcessColumn> process_columns();

class MachineSurvey : Analyzer {
 public:
  MachineSurvey(Dispatcher& events, const TraceHeader& header);

  // After the pass. Those that match `wanted`, or all if that is empty, the busiest first.
  std::vector<ProcessFigures> processes(const PassReport& pass, std::string_view wanted);

 private:
  const Dispatcher& events_;
  EventCensus census_;
  ProcessTable names_;
  std::vector<std::unique_ptr<ProcessTally>> tallies_;
  HashMap<ProcessId, ProcessFigures> figures_;
};

// The one that a reader most likely came for: the busiest .NET process other than the recorder, or else the
// busiest of all. There must be one.
const ProcessFigures& most_notable(const std::vector<ProcessFigures>& processes);

}  // namespace pvanalyze
