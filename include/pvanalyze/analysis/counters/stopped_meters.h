// Notices a trace whose meters fell silent while its recording went on. All recordings of a process share
// its meters, and the end of one stops them for all that have the same ClientId.
#pragma once

#include <optional>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

class StoppedMeters : Analyzer {
 public:
  explicit StoppedMeters(Dispatcher& events);

  // After the pass.
  void warn_if_any() const;

 private:
  struct Times {
    std::optional<double> read_ms;
    double interval_ms = 1000;
    std::optional<double> ended_ms;  // of an instrument, if the meters were not read after that
    double recorded_ms = 0;          // the recording lasted at least until then
  };

  const Remarks& remarks_;
  const Window& window_;
  OrderedMap<ProcessId, Times> processes_;
};

}  // namespace pvanalyze
