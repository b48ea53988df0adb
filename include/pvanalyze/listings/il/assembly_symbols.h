// Finds the PDB that was built with an assembly: inside it, beside it, or in a folder that the user named.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/listings/il/assembly_file.h"
#include "pvanalyze/symbols/pdb/symbol_folders.h"

namespace pvanalyze::il {

class AssemblySymbols {
 public:
  // Throws InputError if a folder cannot be read.
  AssemblySymbols(const AssemblyFile& file, std::vector<std::string> folders);
  AssemblySymbols(const AssemblySymbols&) = delete;
  AssemblySymbols& operator=(const AssemblySymbols&) = delete;

  // Null if there is none. It lasts as long as this object.
  const pdb::PortablePdb* pdb() const { return pdb_; }

  // "embedded" or "separate", or why there is none.
  std::string_view state() const { return state_; }

 private:
  std::vector<uint8_t> embedded_bytes_;
  std::optional<pdb::PortablePdb> embedded_;
  std::optional<pdb::SymbolFolders> folders_;
  const pdb::PortablePdb* pdb_ = nullptr;
  std::string_view state_;
};

}  // namespace pvanalyze::il
