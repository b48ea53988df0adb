// Reads the source lines of methods from a portable PDB. The bytes are untrusted, and must outlive the
// reader.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/base/byte_reader.h"
#include "pvanalyze/symbols/metadata/metadata.h"

namespace pvanalyze::pdb {

// The GUID that ties a PDB to one build of a module, in the byte order of files and traces.
using Signature = std::array<uint8_t, 16>;

// Where a statement begins in a method's IL. Code that the compiler added is hidden, and has line 0.
struct SequencePoint {
  uint32_t il_offset = 0;
  uint32_t document = 0;
  uint32_t line = 0;
};

struct LocalVariable {
  std::string_view name;
  uint32_t slot = 0;
  uint32_t il_offset = 0;  // of its scope
  uint32_t il_length = 0;

  bool is_in_scope_at(uint32_t offset) const { return offset >= il_offset && offset - il_offset < il_length; }
};

bool is_portable_pdb(Bytes file);
bool is_windows_pdb(Bytes file);

class PortablePdb {
 public:
  // Nothing if the file is damaged, or of another kind.
  static std::optional<PortablePdb> parse(Bytes file);

  const Signature& signature() const { return signature_; }
  uint32_t method_count() const { return tables_.row_count(metadata::Table::method_debug_information); }

  // In order of IL offset. Empty if the method has none, or they are damaged.
  std::vector<SequencePoint> sequence_points(uint32_t method_token) const;

  // The source file's path on the machine that built it.
  std::optional<std::string> document_path(uint32_t document) const;
  // Of its bytes, by SHA-256 or SHA-1.
  Bytes document_checksum(uint32_t document) const;
  // Its bytes, if the PDB holds them, as it does for generated code.
  std::optional<std::vector<uint8_t>> embedded_source(uint32_t document) const;

  // Those that have a name in the source.
  std::vector<LocalVariable> local_variables(uint32_t method_token) const;

 private:
  explicit PortablePdb(Bytes file);

  metadata::Metadata tables_;
  Signature signature_;
};

}  // namespace pvanalyze::pdb
