// Keeps the list of each process's garbage collections, as GcTracker recognises them or another tool's file
// lists them. Sizes are in bytes.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "pvanalyze/analysis/gc/gc.h"
#include "pvanalyze/base/interner.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

struct ProcessGcs {
  ProcessId process{};
  std::vector<Gc> gcs;              // of the whole trace, by start
  std::vector<HeapHistory> heaps;   // over the GCs in the window
  bool has_server_threads = false;  // a GC ran on another thread than the one that suspended the rest

  // In the window, if the trace has events of that kind that can be trusted.
  std::optional<double> tick_bytes;
  std::optional<double> sampled_bytes;
};

// Ask for its results only after the pass.
class GcLog : Analyzer {
 public:
  explicit GcLog(Dispatcher& events);
  ~GcLog();

  // In order of first appearance. Some may have no GC.
  std::vector<const ProcessGcs*> processes() const;

  // Of all processes, by start.
  std::vector<const Gc*> starting_in_window() const;
  std::vector<const Gc*> pausing_in_window() const;

 private:
  class ProcessLog;

  ProcessLog& log_of(ProcessId process);
  std::vector<const Gc*> select(const std::function<bool(const Gc&)>& wanted) const;

  Dispatcher& events_;
  OrderedMap<ProcessId, std::unique_ptr<ProcessLog>> logs_;
};

}  // namespace pvanalyze
