// How many cores each process's runtime reckons with. Under a container's CPU limit that is fewer than the
// machine has, which is all that a trace's header tells.
#pragma once

#include <optional>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

class ProcessorCounts : Analyzer {
 public:
  explicit ProcessorCounts(Dispatcher& events);

  // After the pass. Nothing if the trace does not tell.
  std::optional<uint32_t> of(ProcessId process) const;

 private:
  HashMap<ProcessId, uint32_t> told_by_runtime_;
  HashMap<ProcessId, uint32_t> worked_out_;  // by `collect`
};

}  // namespace pvanalyze
