#include "pvanalyze/symbols/metadata/metadata.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/symbols/metadata/compressed.h"
#include "table_layouts.h"

namespace pvanalyze::metadata {
namespace {

// Compilers allow 1,023 letters. Many rows can share one name, so a longer one is cut.
constexpr size_t longest_metadata_name = 4096;

using RowCounts = std::array<uint32_t, 64>;

[[noreturn]] void refuse_damaged_metadata() {
  throw InputError("its metadata is damaged or cut short");
}

// There is a count for each bit that is set.
void read_row_counts(ByteReader& reader, uint64_t present, RowCounts& counts) {
  for (size_t table = 0; table < counts.size(); ++table) {
    if ((present >> table & 1) != 0) counts[table] = reader.u32();
  }
}

// A PDB refers to rows of its assembly, and so repeats their counts, after its id and the entry point.
RowCounts row_counts_of_assembly(Bytes pdb_stream) {
  RowCounts counts{};
  ByteReader reader(pdb_stream);
  reader.skip(24);
  read_row_counts(reader, reader.u64(), counts);
  return counts;
}

bool is_wide_column(const ColumnKind& kind, uint8_t wide_heaps, const RowCounts& counts) {
  switch (kind.content) {
    case ColumnKind::Content::two_bytes: return false;
    case ColumnKind::Content::four_bytes: return true;
    case ColumnKind::Content::name: return (wide_heaps & 1) != 0;
    case ColumnKind::Content::guid: return (wide_heaps & 2) != 0;
    case ColumnKind::Content::blob: return (wide_heaps & 4) != 0;
    case ColumnKind::Content::row: break;
  }
  return std::any_of(kind.tables.begin(), kind.tables.end(), [&](Table table) {
    return counts[static_cast<size_t>(table)] >> (16 - kind.choice_bits()) != 0;
  });
}

std::optional<Bytes> counted_bytes_at(Bytes heap, uint32_t offset) {
  ByteReader reader(heap);
  reader.skip(offset);
  const Bytes content = reader.bytes(read_unsigned(reader));
  return reader.ok() ? std::optional(content) : std::nullopt;
}

}  // namespace

Metadata::Metadata(Bytes root) {
  if (!begins(root)) refuse_damaged_metadata();
  lay_out_tables(find_streams(root));
  for (const Table indirection : {Table::field_ptr, Table::method_ptr, Table::param_ptr}) {
    if (row_count(indirection) > 0)
      throw InputError("its metadata has pointer tables, as after Edit and Continue; those are not read");
  }
}

// Returns the stream of tables.
Bytes Metadata::find_streams(Bytes root) {
  ByteReader header(root);
  header.skip(12);
  header.skip(header.u32());  // the version, as text
  header.skip(2);
  Bytes tables;
  for (unsigned count = header.u16(); count > 0; --count) {
    ByteReader content(root);
    content.skip(header.u32());
    const Bytes bytes = content.bytes(header.u32());
    const std::string_view name = as_chars(header.utf8z());
    header.skip(3 - name.size() % 4);
    if (!content.ok() || !header.ok()) refuse_damaged_metadata();
    if (name == "#-")
      throw InputError("its metadata has a '#-' stream, as after some obfuscators; that is not read");
    if (name == "#~") tables = bytes;
    if (name == "#Strings") names_ = bytes;
    if (name == "#US") user_strings_ = bytes;
    if (name == "#GUID") guids_ = bytes;
    if (name == "#Blob") blobs_ = bytes;
    if (name == "#Pdb") pdb_stream_ = bytes;
  }
  return tables;
}

void Metadata::lay_out_tables(Bytes stream) {
  ByteReader reader(stream);
  reader.skip(6);
  const uint8_t wide_heaps = reader.u8();
  reader.skip(1);
  const uint64_t present = reader.u64();
  reader.skip(8);
  RowCounts counts = row_counts_of_assembly(pdb_stream_);
  read_row_counts(reader, present, counts);

  for (size_t number = 0; number < table_count; ++number) {
    if ((present >> number & 1) == 0) continue;
    StoredTable& table = tables_[number];
    for (const ColumnKind& kind : columns_of(static_cast<Table>(number))) {
      table.columns.push_back({&kind, is_wide_column(kind, wide_heaps, counts) ? 4U : 2U});
      table.row_bytes += table.columns.back().bytes;
    }
    if (table.columns.empty())
      throw InputError(fmt::format("its metadata has an unknown table {:#x}", number));
    table.row_count = counts[number];
    table.rows = reader.bytes(uint64_t{table.row_count} * table.row_bytes);
  }
  if (!reader.ok()) refuse_damaged_metadata();
}

uint32_t Metadata::row_count(Table table) const {
  const auto number = static_cast<size_t>(table);
  return number < table_count ? tables_[number].row_count : 0;
}

std::optional<Bytes> Metadata::blob(uint32_t offset) const {
  return counted_bytes_at(blobs_, offset);
}

// A byte of flags follows the letters.
std::optional<Bytes> Metadata::user_string(uint32_t offset) const {
  const std::optional<Bytes> stored = counted_bytes_at(user_strings_, offset);
  return stored ? std::optional(stored->first(stored->size() / 2 * 2)) : std::nullopt;
}

Metadata::Cells::Cells(const Metadata& metadata, Token row)
    : metadata_(metadata), columns_(metadata.tables_.at(static_cast<size_t>(row.table)).columns), bytes_({}) {
  const StoredTable& table = metadata.tables_[static_cast<size_t>(row.table)];
  if (metadata.has(row))
    bytes_ = ByteReader(table.rows.subspan((row.row - 1) * table.row_bytes, table.row_bytes));
}

uint32_t Metadata::Cells::next() {
  if (bytes_.empty()) return 0;
  return columns_[column_++].bytes == 2 ? bytes_.u16() : bytes_.u32();
}

void Metadata::Cells::read(std::string_view& name) {
  ByteReader heap(metadata_.names_);
  heap.skip(next());
  name = as_chars(heap.rest()).substr(0, longest_metadata_name);
  name = name.substr(0, name.find('\0'));
}

// GUIDs are counted from 1.
void Metadata::Cells::read(Guid& guid) {
  const uint64_t number = next();
  if (number == 0) return;
  ByteReader heap(metadata_.guids_);
  heap.skip((number - 1) * sizeof guid);
  guid = Guid::from(heap.rest());
}

void Metadata::Cells::read(Token& token) {
  if (bytes_.empty()) return;
  const ColumnKind& kind = *columns_[column_].kind;
  const uint32_t value = next();
  const uint32_t choice = value & ((1U << kind.choice_bits()) - 1);
  if (choice < kind.tables.size()) token = {kind.tables[choice], value >> kind.choice_bits()};
}

}  // namespace pvanalyze::metadata
