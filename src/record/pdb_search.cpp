#include "pvanalyze/record/pdb_search.h"

#include <fmt/format.h>

#include <filesystem>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/process_facts.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/symbols/method_lines.h"
#include "pvanalyze/symbols/pdb/symbol_folders.h"

namespace pvanalyze::record {
namespace {

// With its final slash.
std::string folder_part_of(std::string_view path) {
  return std::string(path.substr(0, path.size() - file_name_of(path).size()));
}

}  // namespace

PdbSearch PdbSearch::of(const Target& target) {
  const std::optional<system::ProcessFacts> facts =
      target.is_local ? system::facts_of(target.id) : std::nullopt;
  if (!facts) return {{""}, ""};
  return {{facts->root_folder, ""}, facts->executable};
}

std::vector<std::string> PdbSearch::files_for(const Module& module) const {
  std::vector<std::string> files;
  for (const std::string& root : roots_) {
    for (const std::string& path : {folder_part_of(module.path) + module.name + ".pdb", module.path,
                                    folder_part_of(program_) + module.name + ".pdb", program_}) {
      std::error_code ignored;
      if (std::filesystem::is_regular_file(system::to_path(root + path), ignored))
        files.push_back(root + path);
    }
  }
  return files;
}

std::vector<collector::MethodLines> PdbSearch::lines_of(const Module& module,
                                                        const std::set<uint32_t>& tokens,
                                                        std::vector<std::string>& notes) const {
  std::optional<pdb::SymbolFolders> files;
  try {
    files.emplace(files_for(module));
  } catch (const InputError&) {
    return {};  // The process has just ended, and its root folder is gone.
  }
  const auto found = files->find(module);
  if (const auto* const obstacle = std::get_if<pdb::Obstacle>(&found)) {
    if (*obstacle < pdb::Obstacle::not_found)
      notes.push_back(fmt::format("no source lines for {}: {}", module.name, pdb::explanation_of(*obstacle)));
    return {};
  }
  const pdb::PortablePdb& symbols = *std::get<const pdb::PortablePdb*>(found);
  const il::Assembly* const assembly = files->find_assembly(module);
  std::vector<collector::MethodLines> events;
  for (const uint32_t token : tokens) {
    const MethodLines lines = MethodLines::read(symbols, token, assembly).value_or(MethodLines());
    for (collector::MethodLines& event : lines.as_events(symbols.signature(), token))
      events.push_back(std::move(event));
  }
  return events;
}

}  // namespace pvanalyze::record
