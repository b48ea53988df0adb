// The source lines of one method, and the pieces of its IL: as its files have them, and as a trace stores
// them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/schema/collector/line_events.h"
#include "pvanalyze/symbols/frame_name.h"
#include "pvanalyze/symbols/il/code_pieces.h"
#include "pvanalyze/symbols/pdb/portable_pdb.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

class MethodLines {
 public:
  struct Statement {
    SourceLine line;
    bool is_guess = false;  // the code is the compiler's own, and this is the statement before it
  };

  // Nothing if the PDB is damaged. Without the assembly there are no pieces.
  static std::optional<MethodLines> read(const pdb::PortablePdb& symbols, uint32_t token,
                                         const il::Assembly* assembly = nullptr);

  bool empty() const { return points_.empty(); }
  std::optional<Statement> at(uint32_t il_offset) const;
  const il::CodePieces& pieces() const { return pieces_; }
  // In hexadecimal. Empty unless the file is one of the method's.
  std::string checksum_of(const std::string& file) const;

  std::vector<collector::MethodLines> as_events(const pdb::Signature& signature, uint32_t token) const;
  void add(const collector::MethodLines& event);

 private:
  void add_pieces(const il::Assembly& assembly, uint32_t token);

  struct Point {
    size_t file = 0;  // in `files_`
    uint32_t line = 0;
  };

  std::vector<std::string> files_;
  std::map<std::string, std::string> checksums_;  // by file
  std::map<uint32_t, Point> points_;              // by IL offset
  il::CodePieces pieces_;                         // each has a point
};

// Those that `collect` stored in the trace.
class StoredLines : Analyzer {
 public:
  explicit StoredLines(Dispatcher& events);

  // After the pass.
  bool empty() const { return methods_.empty(); }
  const MethodLines* find(const pdb::Signature& signature, uint32_t token) const;

 private:
  std::map<std::pair<std::string, uint32_t>, MethodLines> methods_;  // by signature and token
};

}  // namespace pvanalyze
