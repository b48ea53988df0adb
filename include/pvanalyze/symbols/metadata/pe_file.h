// The headers of a PE file, which is the container of every assembly. The bytes are untrusted, and must
// outlive the reader and its views. Whatever lies outside the file is empty.
#pragma once

#include <cstdint>
#include <optional>

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze::metadata {

// By their place among the data directories of the header.
enum class Directory : uint8_t { functions = 3, debug = 6, cli_header = 14 };

enum class DebugEntry : uint8_t {
  code_view = 2,  // names the PDB
  embedded_pdb = 17,
};

class PeFile {
 public:
  // Nothing if the file is of another kind.
  static std::optional<PeFile> parse(Bytes file);

  size_t size() const { return file_.size(); }

  // From an address of the loaded image (an RVA) to the end of its section.
  Bytes from_address(uint32_t address) const;

  // Reads an address and a size, and gives the bytes that they stand for.
  Bytes read_range(ByteReader& reader) const;

  // Also if the file is cut short before it.
  bool has(Directory which) const;
  Bytes directory(Directory which) const;

  // The first of its kind.
  Bytes debug_entry(DebugEntry kind) const;

 private:
  Bytes file_;
  Bytes directories_;
  Bytes sections_;
};

}  // namespace pvanalyze::metadata
