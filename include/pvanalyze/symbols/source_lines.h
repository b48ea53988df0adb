// Finds the source line of a location in a stack: from its address to an IL offset by the trace, and from
// there to a line by the module's PDB. Make it before the pass, and ask after it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/symbols/il_maps.h"
#include "pvanalyze/symbols/pdb/symbol_folders.h"

namespace pvanalyze {

class CodeMap;

class SourceLines {
 public:
  // Throws InputError if a folder cannot be read.
  SourceLines(Dispatcher& events, const CodeMap& code, const std::vector<std::string>& folders)
      : code_(code), folders_(folders), il_maps_(events) {}

  // The reference lasts as long as this object.
  const std::optional<SourceLine>& find(const Location& location);

  // For the locations asked about so far: which modules have no lines and why, and which lines are guesses.
  // This alone may be called when the code map is gone.
  std::vector<std::string> notes() const;

 private:
  struct Place {
    BodyId body;
    uint64_t address;

    bool operator==(const Place&) const = default;
    size_t hash() const { return hash_of(body, address); }
  };

  std::optional<SourceLine> look_up(const Location& location);
  const pdb::PortablePdb* pdb_of(ModuleId module);
  void add_obstacle(pdb::Obstacle obstacle, ModuleId module);

  const CodeMap& code_;
  pdb::SymbolFolders folders_;
  IlMaps il_maps_;
  HashMap<ModuleId, const pdb::PortablePdb*> pdbs_;
  OrderedMap<Place, std::optional<SourceLine>> lines_;
  std::map<pdb::Obstacle, std::map<ModuleId, std::string>> obstacles_;  // with the modules' names
  std::set<std::string> guessed_lines_;
};

}  // namespace pvanalyze
