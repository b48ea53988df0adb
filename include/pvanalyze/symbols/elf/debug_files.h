// Finds the file that has the symbols of a native module.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pvanalyze/symbols/elf/elf_file.h"

namespace pvanalyze {

// Looks in each folder for NAME.dbg, NAME.debug, the place that a debug package gives the build id, and NAME.
// Only the last part of `module_path` is used. Null unless one of them has that build id. `map_file` gives
// null for a file that is not there.
std::unique_ptr<ElfFile> find_debug_file(
    std::string_view module_path, const std::string& build_id, const std::vector<std::string>& folders,
    const std::function<std::unique_ptr<Storage>(const std::string&)>& map_file);

}  // namespace pvanalyze
