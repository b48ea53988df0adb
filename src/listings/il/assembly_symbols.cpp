#include "pvanalyze/listings/il/assembly_symbols.h"

#include "pvanalyze/base/system.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/listings/whole_file.h"
#include "pvanalyze/symbols/pdb/embedded_pdb.h"

namespace pvanalyze::il {
namespace {

std::string_view why_no_pdb(pdb::Obstacle obstacle) {
  switch (obstacle) {
    case pdb::Obstacle::other_build: return "from another build";
    case pdb::Obstacle::windows_pdb: return "a Windows PDB, which pvanalyze does not read";
    case pdb::Obstacle::damaged: return "damaged";
    case pdb::Obstacle::unreadable: return "unreadable";
    case pdb::Obstacle::no_identity: return "not built";
    default: return "not found";
  }
}

}  // namespace

AssemblySymbols::AssemblySymbols(const AssemblyFile& file, std::vector<std::string> folders) {
  const Assembly& assembly = file.assembly();
  const Module module{.name = std::string(assembly.name()), .pdb = assembly.pdb_identity()};
  if (module.pdb) {
    const std::filesystem::path folder = system::to_path(file.path()).parent_path();
    const std::string beside =
        system::to_utf8(folder / system::to_path(std::string(file_name_of(module.pdb->build_path))));
    if (is_regular_file(beside)) folders.push_back(beside);
  }
  const auto found = folders_.emplace(folders).find(module);
  const Bytes embedded = assembly.file().debug_entry(metadata::DebugEntry::embedded_pdb);
  if (!embedded.empty()) {
    embedded_bytes_ = pdb::unpack_embedded_pdb(embedded).value_or(std::vector<uint8_t>());
    embedded_ = pdb::PortablePdb::parse(embedded_bytes_);
    pdb_ = embedded_ ? &*embedded_ : nullptr;
    state_ = embedded_ ? "embedded" : why_no_pdb(pdb::Obstacle::damaged);
  } else if (const auto* const obstacle = std::get_if<pdb::Obstacle>(&found)) {
    state_ = why_no_pdb(*obstacle);
  } else {
    pdb_ = std::get<const pdb::PortablePdb*>(found);
    state_ = "separate";
  }
}

}  // namespace pvanalyze::il
