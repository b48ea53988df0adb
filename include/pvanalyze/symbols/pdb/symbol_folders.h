// Finds a module's PDB and assembly among the files of the folders that the user named. A PDB is chosen by
// its signature, whatever the file is called. No path from a trace is ever opened.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "pvanalyze/base/storage.h"
#include "pvanalyze/symbols/frame.h"
#include "pvanalyze/symbols/il/assembly.h"
#include "pvanalyze/symbols/metadata/bundle.h"
#include "pvanalyze/symbols/pdb/portable_pdb.h"

namespace pvanalyze::pdb {

// Why a module has no lines, or some of its code has none.
enum class Obstacle : uint8_t {
  other_build,
  windows_pdb,
  damaged,
  unreadable,
  precompiled,
  no_il_map,
  not_found,
  no_identity,
};

// With what to do about it.
std::string_view explanation_of(Obstacle obstacle);

class SymbolFolders {
 public:
  // Each is a folder, whose subfolders are not searched, or a single file. Throws InputError.
  explicit SymbolFolders(const std::vector<std::string>& paths);

  // The PDB lasts as long as this object.
  std::variant<const PortablePdb*, Obstacle> find(const Module& module);

  // For a module whose PDB was found. Null unless a file of its name was built with that PDB.
  const il::Assembly* find_assembly(const Module& module);

 private:
  struct Candidate {
    std::string path;
    bool is_assembly = false;
    std::optional<metadata::BundledAssembly> bundled;  // if it is no file of its own
    bool is_loaded = false;
    std::unique_ptr<Storage> storage;
    std::optional<PortablePdb> pdb;
    Obstacle obstacle = Obstacle::other_build;  // for a module that it is named after, and does not fit
    bool is_assembly_loaded = false;
    std::unique_ptr<Storage> assembly_storage;
    std::optional<il::Assembly> assembly;

    void load();
    void load_assembly();
    std::unique_ptr<Storage> content() const;
    bool is_named_after(const Module& module) const;
  };

  std::variant<const PortablePdb*, Obstacle> find_among_candidates(const Module& module);
  const il::Assembly* find_assembly_among_candidates(const Module& module);
  void open_bundles();

  std::deque<Candidate> candidates_;
  std::vector<std::string> programs_;  // which may be single-file bundles; opened only when all else fails
  std::vector<std::unique_ptr<Storage>> bundles_;
};

}  // namespace pvanalyze::pdb
