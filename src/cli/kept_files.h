// The files that a report never replaces, because they may not be possible to make again.
#pragma once

#include <string>

namespace pvanalyze::cli {

// Throws UsageError if the path of `--output` leads to a trace, a PDB, an assembly or the like. One that is
// damaged is known by its name.
void refuse_to_replace_kept_file(const std::string& output);

}  // namespace pvanalyze::cli
