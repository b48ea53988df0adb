// The modules of a trace, and the ids by which method events refer to the managed ones.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/symbols/frame.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

class ModuleTable : Analyzer {
 public:
  explicit ModuleTable(Dispatcher& events);

  ModuleId add(const Module& module) { return modules_.intern(module); }
  const Module& operator[](ModuleId id) const { return modules_[id]; }

  // Whether it holds managed code. A mapped file and the runtime's module for it have only their name in
  // common.
  bool is_assembly(ModuleId id) const { return assemblies_.contains(modules_[id].name); }
  void add_assembly(const std::string& name) { assemblies_.insert(name); }

  // After the pass: whether it is somebody else's library, as application.h tells that.
  bool is_package(ModuleId id) const;

  // The runtime's id is free again once its module is unloaded, so the time at which it was used matters.
  // A module that the trace does not describe is called "ManagedModule".
  ModuleId find(ProcessId process, uint64_t runtime_id, double time_ms) const;

  const std::string& name_of(ProcessId process, uint64_t runtime_id, double time_ms) const {
    return modules_[find(process, runtime_id, time_ms)].name;
  }

 private:
  Interner<Module, ModuleId> modules_;
  std::set<std::string> assemblies_;
  ModuleId undescribed_{};
  std::map<std::string, ModuleId> by_name_;  // of the assemblies
  std::string entry_name_;
  // Each entry holds until the time in its key.
  std::map<std::tuple<ProcessId, uint64_t, double>, ModuleId> by_runtime_id_;
};

}  // namespace pvanalyze
