// The runtime that each process of a trace ran on: its kind, its version and its mode of GC.
#pragma once

#include <optional>
#include <string>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/symbols/runtimes.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

struct Runtime {
  std::optional<std::string> version;
  bool has_server_gc = false;
  bool has_gc_modes = true;  // workstation and server
  std::optional<std::string> kind;
  std::optional<std::string> title;  // ".NET 10.0.12", "NativeAOT"
};

class RuntimeAnalyzer : Analyzer {
 public:
  explicit RuntimeAnalyzer(Dispatcher& events);

  Runtime operator[](ProcessId id) const;
  const RuntimeTraits& common_traits() const { return table_.common(); }

 private:
  RuntimeTable table_;
  OrderedMap<ProcessId, Runtime> runtimes_;
};

}  // namespace pvanalyze
