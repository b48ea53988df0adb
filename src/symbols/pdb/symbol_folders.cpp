#include "pvanalyze/symbols/pdb/symbol_folders.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/file.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/symbols/pdb/embedded_pdb.h"

namespace pvanalyze::pdb {
namespace {

bool is_assembly_path(std::string_view path) {
  return ends_with_ignoring_case(path, ".dll") || ends_with_ignoring_case(path, ".exe");
}

// On Linux and macOS only its permissions mark a program.
bool is_program_path(const std::string& path) {
  namespace fs = std::filesystem;
  if (ends_with_ignoring_case(path, ".exe")) return true;
  for (const std::string_view ending : {".dll", ".pdb", ".so", ".dylib"}) {
    if (ends_with_ignoring_case(path, ending)) return false;
  }
  std::error_code ignored;
  return (fs::status(system::to_path(path), ignored).permissions() & fs::perms::owner_exec) !=
         fs::perms::none;
}

// Only regular files, since opening a pipe could wait for ever.
std::vector<std::string> symbol_files_at(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::is_regular_file(system::to_path(path), error)) return {path};
  std::vector<std::string> files;
  for (fs::directory_iterator entry(system::to_path(path), error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    std::string file = system::to_utf8(entry->path());
    std::error_code ignored;
    const bool may_help =
        ends_with_ignoring_case(file, ".pdb") || is_assembly_path(file) || is_program_path(file);
    if (may_help && entry->is_regular_file(ignored)) files.push_back(std::move(file));
  }
  if (error)
    throw InputError(fmt::format("cannot read the --symbols folder '{}': {}", path, error.message()));
  std::sort(files.begin(), files.end());
  return files;
}

std::unique_ptr<Storage> map_symbol_file(const std::string& path) {
  try {
    return File::open_to_read(path).map();
  } catch (const InputError&) {
    return nullptr;
  }
}

}  // namespace

std::string_view explanation_of(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::other_build:
      return "the PDB of that name does not match, since it is from another build; use the one that was "
             "built with the traced program";
    case Obstacle::windows_pdb:
      return "the PDB is a Windows PDB, which pvanalyze does not read; build with "
             "<DebugType>portable</DebugType>";
    case Obstacle::damaged: return "the PDB is damaged, or is no portable PDB";
    case Obstacle::unreadable: return "the PDB's file cannot be read";
    case Obstacle::precompiled:
      return "it ran precompiled (ReadyToRun); record with DOTNET_ReadyToRun=0 in the program's environment";
    case Obstacle::no_il_map:
      return "the trace has no usable map from its machine code to IL; the rundown at the end of a recording "
             "writes those";
    case Obstacle::not_found: return "no PDB in the --symbols folders matches (subfolders are not searched)";
    case Obstacle::no_identity: return "the trace names no PDB, as for a module that was built without one";
  }
  return {};
}

SymbolFolders::SymbolFolders(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    for (const std::string& file : symbol_files_at(path)) {
      candidates_.push_back({.path = file, .is_assembly = is_assembly_path(file)});
      if (file == path ? !ends_with_ignoring_case(file, ".dll") : is_program_path(file))
        programs_.push_back(file);
    }
  }
}

void SymbolFolders::open_bundles() {
  for (const std::string& program : std::exchange(programs_, {})) {
    std::unique_ptr<Storage> file = map_symbol_file(program);
    if (!file) continue;
    try {
      for (const metadata::BundledAssembly& assembly : metadata::read_bundle(file->bytes()))
        candidates_.push_back({.path = assembly.name + ".dll", .is_assembly = true, .bundled = assembly});
      bundles_.push_back(std::move(file));
    } catch (const InputError&) {
      continue;  // Its modules are then among those for which no PDB is found.
    }
  }
}

// Null if it cannot be read.
std::unique_ptr<Storage> SymbolFolders::Candidate::content() const {
  if (!bundled) return map_symbol_file(path);
  try {
    return std::make_unique<MemoryStorage>(bundled->content());
  } catch (const InputError&) {
    return nullptr;
  }
}

void SymbolFolders::Candidate::load() {
  if (std::exchange(is_loaded, true)) return;
  storage = content();
  if (!storage) {
    obstacle = Obstacle::unreadable;
    return;
  }
  if (is_assembly) {
    const Bytes entry = find_embedded_pdb(storage->bytes());
    if (entry.empty()) {
      obstacle = Obstacle::not_found;
      return;
    }
    storage = std::make_unique<MemoryStorage>(unpack_embedded_pdb(entry).value_or(std::vector<uint8_t>()));
  }
  pdb = PortablePdb::parse(storage->bytes());
  if (!pdb) obstacle = is_windows_pdb(storage->bytes()) ? Obstacle::windows_pdb : Obstacle::damaged;
}

void SymbolFolders::Candidate::load_assembly() {
  if (std::exchange(is_assembly_loaded, true)) return;
  assembly_storage = content();
  try {
    if (assembly_storage) assembly.emplace(assembly_storage->bytes());
  } catch (const InputError&) {
    return;  // Lines can do without it.
  }
}

bool SymbolFolders::Candidate::is_named_after(const Module& module) const {
  const std::string_view name = file_name_of(path);
  if (is_assembly) return equals_ignoring_case(program_name_of(name), module.name);
  return equals_ignoring_case(name, module.name + ".pdb") ||
         equals_ignoring_case(name, file_name_of(module.pdb->build_path));
}

std::variant<const PortablePdb*, Obstacle> SymbolFolders::find(const Module& module) {
  if (!module.pdb) return Obstacle::no_identity;
  const auto found = find_among_candidates(module);
  if (std::holds_alternative<const PortablePdb*>(found) || programs_.empty()) return found;
  open_bundles();
  return find_among_candidates(module);
}

std::variant<const PortablePdb*, Obstacle> SymbolFolders::find_among_candidates(const Module& module) {
  Obstacle obstacle = Obstacle::not_found;
  for (Candidate& candidate : candidates_) {
    const bool is_namesake = candidate.is_named_after(module);
    if (candidate.is_assembly && !is_namesake) continue;  // Unpacking every one would be slow.
    candidate.load();
    if (candidate.pdb && candidate.pdb->signature() == module.pdb->signature) return &*candidate.pdb;
    if (is_namesake) obstacle = std::min(obstacle, candidate.obstacle);
  }
  return obstacle;
}

const il::Assembly* SymbolFolders::find_assembly(const Module& module) {
  if (const il::Assembly* const found = find_assembly_among_candidates(module)) return found;
  open_bundles();
  return find_assembly_among_candidates(module);
}

const il::Assembly* SymbolFolders::find_assembly_among_candidates(const Module& module) {
  for (Candidate& candidate : candidates_) {
    if (!candidate.is_assembly || !candidate.is_named_after(module)) continue;
    candidate.load_assembly();
    const std::optional<PdbIdentity> built =
        candidate.assembly ? candidate.assembly->pdb_identity() : std::nullopt;
    if (built && built->signature == module.pdb->signature) return &*candidate.assembly;
  }
  return nullptr;
}

}  // namespace pvanalyze::pdb
