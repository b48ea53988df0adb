// Lays out a small assembly: its tables, heaps and bodies, in a PE file with one section. It is small enough
// for every index to have two bytes.
#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include "pvanalyze/base/byte_writer.h"
#include "pvanalyze/symbols/metadata/token.h"

namespace pvanalyze::il {

class AssemblyWriter {
 public:
  explicit AssemblyWriter(std::string_view name);

  // Of mscorlib, which every runtime forwards to its own libraries.
  metadata::Token type(std::string_view full_name);
  metadata::Token member(metadata::Token type, std::string_view name, Bytes signature);
  metadata::Token locals(Bytes signature);
  // It is static, and of no type.
  metadata::Token method(std::string_view name, Bytes signature, Bytes body);

  std::string finish(metadata::Token entry_point) const;

 private:
  struct Rows {
    uint32_t count = 0;
    ByteWriter bytes;
  };

  // A column of four bytes is given as two cells.
  metadata::Token add_row(metadata::Table table, std::initializer_list<size_t> cells);
  size_t add_name(std::string_view name);
  size_t add_blob(Bytes blob);
  ByteWriter metadata_root() const;

  std::map<metadata::Table, Rows> tables_;
  std::map<std::string, metadata::Token, std::less<>> types_;
  ByteWriter names_;
  ByteWriter blobs_;
  ByteWriter bodies_;
};

void pad_to_multiple(ByteWriter& out, size_t multiple);
void write_compressed(ByteWriter& out, size_t number);

}  // namespace pvanalyze::il
