// Finds the function at each address of a stack, from the events that load, unload and list code. Most of
// them come at the very end of a trace, in the rundown, so ask only after the pass. References last as long
// as the map.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/schema/clr/code_events.h"
#include "pvanalyze/symbols/frame.h"
#include "pvanalyze/symbols/modules.h"
#include "pvanalyze/symbols/native_code.h"
#include "pvanalyze/symbols/range_index.h"
#include "pvanalyze/symbols/runtimes.h"

namespace pvanalyze {

class SampledCode;
class SourceLines;

class CodeMap : Analyzer {
 public:
  explicit CodeMap(Dispatcher& events);

  // During the pass: it rises whenever an address may have changed its meaning.
  uint32_t epoch() const { return epoch_ + native_.remappings(); }

  // Replaces `locations` by what lay at `addresses` at that time.
  void resolve(ProcessId process, std::span<const uint64_t> addresses, double time_ms,
               std::vector<Location>& locations);

  // Gives the methods that were inlined at those locations their own, as far as the trace tells.
  void add_inlined(std::vector<Location>& locations, double time_ms);

  // Before asking: native functions are then looked for in these folders too.
  void find_native_symbols_in(const std::vector<std::string>& folders);

  // Whether the trace lists the process's code, so that resolving raises no warning.
  bool can_name(ProcessId process) const;

  // False where only jitted code has names, so that a method of the base library may not show in a stack.
  bool names_precompiled_code(ProcessId process) const { return !native_.describes(process); }

  // A function of no module that stands for something else than code, such as a thread that is never sampled.
  FunctionId label(std::string_view text) {
    return functions_.intern(Function{ModuleId::unknown, FrameName::of_label(text)});
  }

  const Function& function(FunctionId id) const { return functions_[id]; }
  const Module& module(ModuleId id) const { return modules_[id]; }
  bool is_assembly(ModuleId id) const { return modules_.is_assembly(id); }
  bool is_application(FunctionId id) const;  // which includes its packages
  bool is_package(ModuleId id) const { return modules_.is_package(id); }
  // Null unless a method event covers the location.
  const MethodBody* body(const Location& location) const;

  // "module!Namespace.Type.Method(parameters)", or "?!?".
  const std::string& name(FunctionId id) const { return functions_[id].name.full(); }

  // After the pass. Null unless the trace has source lines, or they are to be looked for in PDBs.
  SourceLines* lines() const;
  // At any time.
  const std::shared_ptr<SourceLines>& source_lines() const { return lines_; }

  const RuntimeTable& runtimes() const { return runtimes_; }
  const RuntimeTraits& runtime(ProcessId process) const { return runtimes_[process]; }

 private:
  // What a method event said. Few methods are ever in a stack, so only those have their names read.
  struct Compiled {
    MethodBody body;
    uint64_t module_id = 0;
    clr::Rest naming;
    uint32_t token = 0;
    FunctionId function = FunctionId::unnamed;  // until it is read, like the body's code version
  };

  // The latest answer for an address, and the time for which it holds.
  struct Known {
    FunctionId function{};
    BodyId body{};
    bool is_osr = false;
    double after_ms = 0;
    double until_ms = -1;
  };

  // The address space of a process.
  struct Space {
    RangeIndex<BodyId> managed;
    std::map<uint64_t, size_t> loaded;  // by start address, the places in `managed` of what is in memory now
    bool has_methods = false;
    bool has_rundown = false;
    HashMap<uint64_t, Known> known;
  };

  size_t add(Space& space, ProcessId process, const clr::MethodCode& code, double until_ms = forever_ms);
  void end_loaded(Space& space, const clr::MethodCode& code, double time_ms);
  Known look_up(ProcessId process, Space& space, uint64_t address, double time_ms);
  bool follows_accessor(const Location& host, const Function& inlined);
  std::optional<FunctionId> find_sampled(uint64_t address, double time_ms, bool has_other_name);
  void read_name(Compiled& method, ModuleId module);
  size_t mono_name_space_size(uint64_t module_id, std::string_view type);
  void explain_unnamed(ProcessId process, FunctionId function);

  const Remarks& remarks_;
  KeptBytes& kept_bytes_;
  ModuleTable modules_;
  RuntimeTable runtimes_;
  NativeCode native_;
  std::shared_ptr<SampledCode> sampled_;
  std::shared_ptr<SourceLines> lines_;
  OrderedMap<ProcessId, Space> spaces_;
  std::deque<Compiled> compiled_;  // by BodyId
  Interner<Function, FunctionId> functions_;
  std::set<std::pair<uint64_t, std::string>> types_;  // by module id; filled only for Mono's names
  std::set<std::string_view> said_;
  uint32_t epoch_ = 0;
};

}  // namespace pvanalyze
