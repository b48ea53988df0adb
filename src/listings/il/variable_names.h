// The names of a method's arguments, from its assembly, and of its locals, from its PDB.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "pvanalyze/symbols/il/assembly.h"
#include "pvanalyze/symbols/pdb/portable_pdb.h"

namespace pvanalyze::il {

class VariableNames {
 public:
  // The PDB may be null.
  VariableNames(const Assembly& assembly, const pdb::PortablePdb* pdb, Token method);

  // Empty if the instruction uses no variable, or one without a name.
  std::string used_by(const Instruction& instruction) const;

 private:
  std::map<uint32_t, std::string_view> arguments_;
  std::multimap<uint32_t, pdb::LocalVariable>
      locals_;  // by slot, which variables of different scopes can share
};

}  // namespace pvanalyze::il
