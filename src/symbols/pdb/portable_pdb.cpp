#include "pvanalyze/symbols/pdb/portable_pdb.h"

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/inflate.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/symbols/metadata/compressed.h"
#include "pvanalyze/symbols/metadata/rows.h"

namespace pvanalyze::pdb {
namespace {

using metadata::read_signed;
using metadata::read_unsigned;

constexpr size_t longest_document_path = 32'768;
constexpr int64_t largest_line_or_offset = 0x1FFFFFFF;

constexpr Guid embedded_source_kind = Guid::of("0e8a571b-6926-466e-b4ad-8ab04611f5fe");
constexpr size_t most_local_variables = 4096;

// The first row of a sorted table that is not before the wanted ones.
template <class Row, class Test>
uint32_t first_row_not(const metadata::Metadata& tables, Test is_before) {
  uint32_t low = 1;
  for (uint32_t high = tables.row_count(Row::table) + 1; low < high;) {
    const uint32_t middle = low + (high - low) / 2;
    if (is_before(tables.row<Row>(middle))) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Each record holds differences from the one before it.
std::vector<SequencePoint> decode_sequence_points(ByteReader records, uint32_t document) {
  read_unsigned(records);  // the signature of the method's locals
  if (document == 0) document = read_unsigned(records);
  std::vector<SequencePoint> points;
  int64_t il_offset = 0;
  std::optional<int64_t> line;
  while (!records.empty()) {
    const uint32_t il_step = read_unsigned(records);
    if (il_step == 0 && !points.empty()) {
      document = read_unsigned(records);
      continue;
    }
    il_offset += il_step;
    const uint32_t height = read_unsigned(records);
    const uint32_t width = read_unsigned(records);  // Signed if there is a height, but only zero matters.
    const bool is_hidden = height == 0 && width == 0;
    if (!is_hidden) {
      line = line ? *line + read_signed(records) : read_unsigned(records);
      read_unsigned(records);  // the column
      if (*line <= 0 || *line > largest_line_or_offset) return {};
    }
    if (il_offset > largest_line_or_offset) return {};
    points.push_back(
        {static_cast<uint32_t>(il_offset), document, is_hidden ? 0 : static_cast<uint32_t>(*line)});
  }
  if (!records.ok()) points.clear();
  return points;
}

}  // namespace

bool is_portable_pdb(Bytes file) {
  return metadata::Metadata::begins(file);
}

bool is_windows_pdb(Bytes file) {
  return as_chars(file).starts_with("Microsoft C/C++ ");
}

PortablePdb::PortablePdb(Bytes file) : tables_(file), signature_(Guid::from(tables_.pdb_stream()).bytes) {}

std::optional<PortablePdb> PortablePdb::parse(Bytes file) {
  try {
    PortablePdb pdb(file);
    if (pdb.tables_.pdb_stream().size() >= sizeof(Signature)) return pdb;
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<SequencePoint> PortablePdb::sequence_points(uint32_t method_token) const {
  const auto method = metadata::Token::of(method_token);
  if (method.table != metadata::Table::method_def) return {};
  const auto row = tables_.row<metadata::MethodDebugInformation>(method.row);
  return decode_sequence_points(ByteReader(row.sequence_points), row.document);
}

std::optional<std::string> PortablePdb::document_path(uint32_t document) const {
  ByteReader parts(tables_.row<metadata::Document>(document).path);
  const auto separator = static_cast<char>(parts.u8());
  std::string path;
  for (bool is_first = true; !parts.empty(); is_first = false) {
    const std::optional<Bytes> part = tables_.blob(read_unsigned(parts));
    if (!part || path.size() + part->size() > longest_document_path) return std::nullopt;
    if (!is_first && separator != '\0') path += separator;
    path += as_chars(*part);
  }
  if (!parts.ok() || path.empty()) return std::nullopt;
  return from_utf8(as_bytes(path));
}

Bytes PortablePdb::document_checksum(uint32_t document) const {
  return tables_.row<metadata::Document>(document).hash;
}

// The text follows its unpacked size, which is 0 if it is not compressed.
std::optional<std::vector<uint8_t>> PortablePdb::embedded_source(uint32_t document) const {
  using Row = metadata::CustomDebugInformation;
  const metadata::Token owner{metadata::Table::document, document};
  const auto is_before = [document](const Row& row) { return row.owner.row < document; };
  for (uint32_t at = first_row_not<Row>(tables_, is_before); at <= tables_.row_count(Row::table); ++at) {
    const auto row = tables_.row<Row>(at);
    if (row.owner.row != document) break;
    if (row.owner != owner || row.kind != embedded_source_kind) continue;
    ByteReader value(row.value);
    const uint32_t size = value.u32();
    const Bytes stored = value.rest();
    return size == 0 ? std::vector(stored.begin(), stored.end()) : inflated(stored, size);
  }
  return std::nullopt;
}

// A scope's variables run up to the first of the next scope.
std::vector<LocalVariable> PortablePdb::local_variables(uint32_t method_token) const {
  using Scope = metadata::LocalScope;
  const uint32_t method = metadata::Token::of(method_token).row;
  const uint32_t scope_count = tables_.row_count(Scope::table);
  const auto is_before = [method](const Scope& scope) { return scope.method < method; };
  std::vector<LocalVariable> variables;
  for (uint32_t at = first_row_not<Scope>(tables_, is_before); at <= scope_count; ++at) {
    const auto scope = tables_.row<Scope>(at);
    if (scope.method != method) break;
    const uint32_t end = std::min(at < scope_count ? tables_.row<Scope>(at + 1).first_variable : UINT32_MAX,
                                  tables_.row_count(metadata::Table::local_variable) + 1);
    for (uint32_t number = scope.first_variable; number < end && variables.size() < most_local_variables;
         ++number) {
      const auto variable = tables_.row<metadata::LocalVariable>(number);
      variables.push_back({variable.name, variable.slot, scope.il_offset, scope.il_length});
    }
  }
  return variables;
}

}  // namespace pvanalyze::pdb
