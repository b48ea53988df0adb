#include "pvanalyze/symbols/modules.h"

#include <algorithm>

#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/clr/code_events.h"
#include "pvanalyze/schema/clr/process_events.h"
#include "pvanalyze/symbols/application.h"

namespace pvanalyze {
namespace {

std::optional<PdbIdentity> pdb_identity_of(const clr::ModuleNamed& module) {
  PdbIdentity pdb;
  if (!module.pdb_signature || module.pdb_signature->size() != pdb.signature.size()) return std::nullopt;
  std::copy(module.pdb_signature->begin(), module.pdb_signature->end(), pdb.signature.begin());
  if (pdb.signature == PdbIdentity().signature) return std::nullopt;
  pdb.age = module.pdb_age.value_or(0);
  pdb.build_path = module.pdb_path.value_or(clr::Text()).str();
  return pdb;
}

}  // namespace

ModuleTable::ModuleTable(Dispatcher& events) {
  add({"?"});
  undescribed_ = add({"ManagedModule"});
  events.on<clr::ModuleNamed>(
      [this](const Event& event, const clr::ModuleNamed& module) {
        const std::string path = module.path.str();
        const std::string name(program_name_of(path));
        if (module.is_native_aot_image()) {
          add_assembly(std::string(program_name_of(module.native_path.str())));
          // Its rundown can write garbage after that path.
          if (!entry_name_.empty()) add_assembly(entry_name_);
        }
        if (name.empty()) return;
        add_assembly(name);
        const ModuleId id = add({name, path, pdb_identity_of(module)});
        by_name_[name] = id;
        by_runtime_id_[{event.process, module.id, forever_ms}] = id;
        const bool is_unload = clr::runtime(153).matches(*event.type);
        if (is_unload) by_runtime_id_[{event.process, module.id, event.time_ms}] = id;
      },
      whole_trace);
  events.on<clr::ProcessInfo>(
      [this](const Event& /*event*/, const clr::ProcessInfo& info) {
        entry_name_ = entry_assembly_of(info.command_line.str());
      },
      whole_trace);
}

bool ModuleTable::is_package(ModuleId id) const {
  const auto entry = by_name_.find(entry_name_);
  return !modules_[id].name.empty() &&
         pvanalyze::is_package(modules_[id], entry == by_name_.end() ? nullptr : &modules_[entry->second]);
}

ModuleId ModuleTable::find(ProcessId process, uint64_t runtime_id, double time_ms) const {
  const auto found = by_runtime_id_.lower_bound({process, runtime_id, time_ms});
  const bool is_known =
      found != by_runtime_id_.end() && found->first <= std::tuple(process, runtime_id, forever_ms);
  return is_known ? found->second : undescribed_;
}

}  // namespace pvanalyze
