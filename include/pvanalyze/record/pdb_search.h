// Looks for the PDBs of a recorded process: beside its assemblies, and within them. This is the only place
// where a path from a trace is opened, and only while that trace is recorded. A PDB counts only if it has the
// module's signature.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "pvanalyze/record/eventpipe/target.h"
#include "pvanalyze/schema/collector/line_events.h"
#include "pvanalyze/symbols/frame.h"

namespace pvanalyze::record {

class PdbSearch {
 public:
  // The process's paths are tried under each of the `roots`. A single-file application has its PDBs beside
  // its `program`, the executable.
  PdbSearch(std::vector<std::string> roots, std::string program)
      : roots_(std::move(roots)), program_(std::move(program)) {}

  // It looks into the target's container too, while that runs. Make it before the target can have ended.
  static PdbSearch of(const Target& target);

  // Those of the methods that the module's PDB has. If there is one that cannot be used, `notes` gets why.
  std::vector<collector::MethodLines> lines_of(const Module& module, const std::set<uint32_t>& tokens,
                                               std::vector<std::string>& notes) const;

 private:
  std::vector<std::string> files_for(const Module& module) const;

  std::vector<std::string> roots_;
  std::string program_;
};

}  // namespace pvanalyze::record
