#include "pvanalyze/listings/il/assembly_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/listings/whole_file.h"
#include "pvanalyze/symbols/pdb/portable_pdb.h"

namespace pvanalyze::il {
namespace {

[[noreturn]] void refuse_what_has_no_il(const std::string& path, Bytes file) {
  if (file.empty()) throw InputError("it is empty");
  if (pdb::is_portable_pdb(file) || pdb::is_windows_pdb(file))
    throw InputError("it is a PDB, which holds no code; give the .dll that was built with it");
  if (!metadata::looks_like_program(file))
    throw InputError("it is no .NET assembly; give a .dll, or a single-file program");
  const std::string library =
      path.substr(0, path.size() - (ends_with_ignoring_case(path, ".exe") ? 4 : 0)) + ".dll";
  if (is_regular_file(library))
    throw InputError(fmt::format("it only starts the program; give '{}'", library));
  throw InputError("it is native code, as Native AOT makes, and has no IL");
}

}  // namespace

AssemblyFile::AssemblyFile(std::string path, const std::string& entry) : path_(std::move(path)) {
  try {
    storage_ = read_whole_file(path_);
    assembly_.emplace(is_assembly(storage_->bytes()) ? storage_->bytes() : take_from_bundle(entry));
  } catch (const InputError& cause) {
    throw InputError(fmt::format("cannot read '{}': {}", path_, cause.what()), cause.list());
  }
}

Bytes AssemblyFile::take_from_bundle(const std::string& entry) {
  bundle_ = metadata::read_bundle(storage_->bytes());
  if (bundle_.empty()) refuse_what_has_no_il(path_, storage_->bytes());
  std::vector<std::string> names;
  for (const metadata::BundledAssembly& bundled : bundle_) {
    names.push_back(bundled.name);
    if (!entry.empty() && !equals_ignoring_case(bundled.name, program_name_of(entry))) continue;
    entry_ = bundled.name;
    unbundled_ = bundled.content();
    return unbundled_;
  }
  throw InputError(fmt::format("it has no assembly '{}', only these:", entry), names);
}

}  // namespace pvanalyze::il
