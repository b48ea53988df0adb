// The columns of every table. A table's place in the file depends on the row size of all before it, so even
// those that are never read must be known.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "pvanalyze/symbols/metadata/token.h"

namespace pvanalyze::metadata {

struct ColumnKind {
  enum class Content : uint8_t { two_bytes, four_bytes, name, guid, blob, row };

  Content content;
  std::vector<Table> tables;  // that a row may be of; its lowest bits choose among several

  unsigned choice_bits() const { return static_cast<unsigned>(std::bit_width(tables.size() - 1)); }
};

// Empty for a table that no standard defines.
std::span<const ColumnKind> columns_of(Table table);

}  // namespace pvanalyze::metadata
