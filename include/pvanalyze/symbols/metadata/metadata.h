// The tables and heaps of ECMA-335 metadata, as assemblies and portable PDBs have them. The bytes are
// untrusted, and must outlive the reader and its views. What does not exist reads as zero or empty.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "pvanalyze/base/byte_reader.h"
#include "pvanalyze/symbols/metadata/token.h"
#include "pvanalyze/trace/guid.h"

namespace pvanalyze::metadata {

struct ColumnKind;

class Metadata {
 public:
  static bool begins(Bytes bytes) { return as_chars(bytes).starts_with("BSJB"); }

  // Throws InputError with the reason.
  explicit Metadata(Bytes root);

  uint32_t row_count(Table table) const;
  bool has(Token token) const { return token.row >= 1 && token.row <= row_count(token.table); }

  // `Row` is one of the structs of rows.h.
  template <class Row>
  Row row(uint32_t number) const {
    Row row{};
    Cells cells(*this, {Row::table, number});
    row.columns([&cells](auto&... members) { (cells.read(members), ...); });
    return row;
  }

  // Nothing if it lies outside its heap.
  std::optional<Bytes> blob(uint32_t offset) const;
  // In UTF-16.
  std::optional<Bytes> user_string(uint32_t offset) const;

  // Empty in an assembly.
  Bytes pdb_stream() const { return pdb_stream_; }

 private:
  static constexpr size_t table_count = 64;

  struct Column {
    const ColumnKind* kind;
    size_t bytes;
  };

  struct StoredTable {
    uint32_t row_count = 0;
    size_t row_bytes = 0;
    std::vector<Column> columns;
    Bytes rows;
  };

  // Reads the columns of one row in their order.
  class Cells {
   public:
    Cells(const Metadata& metadata, Token row);

    void read(uint32_t& number) { number = next(); }
    void read(std::string_view& name);
    void read(Bytes& blob) { blob = metadata_.blob(next()).value_or(Bytes()); }
    void read(Guid& guid);
    void read(Token& token);

   private:
    uint32_t next();

    const Metadata& metadata_;
    const std::vector<Column>& columns_;
    size_t column_ = 0;
    ByteReader bytes_;
  };

  Bytes find_streams(Bytes root);
  void lay_out_tables(Bytes stream);

  Bytes names_;
  Bytes user_strings_;
  Bytes guids_;
  Bytes blobs_;
  Bytes pdb_stream_;
  std::array<StoredTable, table_count> tables_;
};

}  // namespace pvanalyze::metadata
