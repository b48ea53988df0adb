// The source lines of the methods in a trace's stacks, which `collect` took from the PDBs. They end the
// trace.
#pragma once

#include "pvanalyze/schema/collector/collector_events.h"

namespace pvanalyze::collector {

// A method with statements in several files has an event for each, and so may a very long one.
struct MethodLines : Stored<MethodLines, 23, 2> {
  static constexpr std::string_view name = "MethodLines";

  std::string pdb_signature;  // its 16 bytes as the module's event has them, in hexadecimal
  uint32_t token = 0;
  std::string file;  // on the machine that built the program
  // "0:12 4:13 15:0": the IL offset at which each statement begins, and its line. Code that the compiler
  // added has line 0. If the assembly was found, each piece of IL has an entry, and that goes on with the
  // members of il::CodePiece: "4:13:25:0:15,40:get_Price,Round".
  std::string lines;
  std::string checksum;  // of the file, by SHA-256 or SHA-1, in hexadecimal

  void fields(auto& field) {
    field("PdbSignature", pdb_signature);
    field("MethodToken", token);
    field("File", file);
    field("Lines", lines);
    field("Checksum", checksum);
  }
};

}  // namespace pvanalyze::collector
