// Finds the methods that a trace's stacks need, as its blocks go by. Its state follows the size of the
// process's code, and not the length of the trace.
#pragma once

#include <map>
#include <set>

#include "pvanalyze/record/trace_sink.h"
#include "pvanalyze/schema/clr/code_events.h"
#include "pvanalyze/symbols/modules.h"

namespace pvanalyze::record {

class NeededMethods : Analyzer {
 public:
  // The events need not come in time order.
  explicit NeededMethods(Dispatcher& events);

  void add_stacks(const TraceBlock& block, size_t pointer_size);

  // Whether any stack so far has an address in it.
  bool needs(const clr::MethodCode& code) const { return has_address_in(code.start, code.size); }

  // At the end: the tokens of those that have source code.
  std::map<ModuleId, std::set<uint32_t>> tokens();
  const Module& module(ModuleId id) const { return modules_[id]; }

 private:
  struct Body {
    uint32_t size = 0;
    uint32_t token = 0;
    uint64_t module_id = 0;
    double time_ms = 0;  // at which that id was its module's
  };

  bool has_address_in(uint64_t start, uint32_t size) const;
  void add_body(const Event& event, const clr::MethodCode& code);
  void keep_if_needed(uint64_t start, const Body& body);

  ModuleTable modules_;
  ProcessId process_{};
  std::set<uint64_t> address_steps_;
  std::map<uint64_t, Body> loaded_;  // by start; a trace that is cut short has no rundown to list them
  std::map<std::pair<uint64_t, uint32_t>, Body> needed_;  // by module id and token
};

}  // namespace pvanalyze::record
