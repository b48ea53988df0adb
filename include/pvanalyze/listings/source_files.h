// Finds the text of source lines. A file is used only if it has the checksum that the compiler took, so no
// line comes from another version of it, or from an unrelated file that a PDB or a trace happens to name.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/symbols/frame_name.h"
#include "pvanalyze/symbols/pdb/portable_pdb.h"

namespace pvanalyze {

// A line of source, above the instructions that were made from it.
struct Statement {
  SourceLine line;
  std::string text;  // empty if the file was not found
};

class SourceFiles {
 public:
  // They are searched before the current folder and the path that a file was built from. Throws InputError
  // if one is no folder.
  explicit SourceFiles(std::vector<std::string> folders);

  // Nothing for code that the compiler added.
  std::optional<Statement> statement(const pdb::PortablePdb& pdb, const pdb::SequencePoint& point);

  // For a line that a trace has stored, with its file's checksum in hexadecimal.
  Statement statement(const SourceLine& line, const std::string& checksum);

  // Which of the files asked about have no text, and why.
  std::vector<std::string> notes() const;

 private:
  struct Source {
    std::string path;
    std::vector<std::string> lines;
    bool has_changed = false;  // a file of its name was found, with another checksum

    Statement statement(uint32_t line) const;
  };

  Source& source(const std::string& path, const std::string& checksum,
                 const std::optional<std::vector<uint8_t>>& embedded);
  std::vector<std::string> places_of(const std::string& built_path) const;

  std::vector<std::string> folders_;
  std::map<std::pair<std::string, std::string>, Source> sources_;  // by path and checksum
  std::map<std::pair<pdb::Signature, uint32_t>, const Source*> documents_;
};

}  // namespace pvanalyze
