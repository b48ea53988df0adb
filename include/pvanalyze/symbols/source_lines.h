// Finds the source line of a location in a stack: from its address to an IL offset by the runtime's maps, and
// from there to a line by what `collect` stored, or else by the module's PDB. The code map owns it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/symbols/compiled_statements.h"
#include "pvanalyze/symbols/il_maps.h"
#include "pvanalyze/symbols/method_lines.h"
#include "pvanalyze/symbols/pdb/symbol_folders.h"

namespace pvanalyze {

class CodeMap;

class SourceLines {
 public:
  SourceLines(Dispatcher& events, const CodeMap& code);

  // Before the pass: PDBs are to be looked for there. Throws InputError if a folder cannot be read.
  void look_in(const std::vector<std::string>& folders);

  // During the pass: false if there will be no lines.
  bool may_have_any() const { return il_maps_.is_keeping(); }

  // The rest is for after it.
  bool has_any() const { return folders_ || !stored_.empty(); }

  // The reference lasts as long as this object. `callee` is the function of the next frame inwards.
  const std::optional<SourceLine>& find(const Location& location, FunctionId callee = FunctionId::unnamed);
  std::optional<SourceLine> line_at(FunctionId function, uint32_t il_offset);
  std::string checksum_of(FunctionId function, const std::string& file) {
    return lines_of(function).checksum_of(file);
  }

  // The same for a location that is known to be at an await, whose line is then no guess.
  const std::optional<SourceLine>& find_await(const Location& location);

  bool has_met_stopping_places() const { return has_met_stopping_places_; }

  // For the locations asked about so far: which modules have no lines and why, and which lines are guesses.
  // This alone may be called when the code map is gone.
  std::vector<std::string> notes() const;

 private:
  struct Place {
    BodyId body;
    uint64_t address;
    AddressKind kind;
    FunctionId callee = FunctionId::unnamed;

    bool operator==(const Place&) const = default;
    size_t hash() const { return hash_of(body, address, callee); }
  };

  std::optional<SourceLine> look_up(const Location& location, FunctionId callee);
  std::optional<SourceLine> line_of(FunctionId function, const StatementChoice& choice);
  const MethodLines& lines_of(FunctionId id);
  const pdb::PortablePdb* pdb_of(ModuleId module);
  void add_obstacle(pdb::Obstacle obstacle, ModuleId module);

  const CodeMap& code_;
  IlMaps il_maps_;
  StoredLines stored_;
  std::optional<pdb::SymbolFolders> folders_;
  OrderedMap<FunctionId, MethodLines> methods_;
  std::map<BodyId, CompiledStatements> compiled_;
  HashMap<ModuleId, const pdb::PortablePdb*> pdbs_;
  OrderedMap<Place, std::optional<SourceLine>> lines_;
  std::map<pdb::Obstacle, std::map<ModuleId, std::string>> obstacles_;  // with the modules' names
  std::set<std::string> guessed_lines_;
  bool has_met_stopping_places_ = false;
};

}  // namespace pvanalyze
