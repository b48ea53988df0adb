// The assembly that a user has named: a file of its own, or one of those in a single-file bundle.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/base/storage.h"
#include "pvanalyze/symbols/il/assembly.h"
#include "pvanalyze/symbols/metadata/bundle.h"

namespace pvanalyze::il {

class AssemblyFile {
 public:
  // `entry` chooses among the assemblies of a bundle, and if it is empty the program's own is taken. Throws
  // InputError.
  AssemblyFile(std::string path, const std::string& entry);

  const std::string& path() const { return path_; }
  const Assembly& assembly() const { return *assembly_; }

  // Empty unless the file is a bundle.
  const std::vector<metadata::BundledAssembly>& bundle() const { return bundle_; }
  const std::string& entry() const { return entry_; }

 private:
  Bytes take_from_bundle(const std::string& entry);

  std::string path_;
  std::unique_ptr<Storage> storage_;
  std::vector<metadata::BundledAssembly> bundle_;
  std::string entry_;
  std::vector<uint8_t> unbundled_;
  std::optional<Assembly> assembly_;
};

}  // namespace pvanalyze::il
