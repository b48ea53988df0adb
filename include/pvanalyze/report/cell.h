// The unit of a table's column: how its values are rounded in JSON and CSV, and how they read in text.
#pragma once

#include <cstdint>
#include <string>

#include "pvanalyze/report/json.h"

namespace pvanalyze {

struct CellUnit {
  enum class Kind : uint8_t { plain, count, decimal, percent, bytes, text, name, path, method };

  Kind kind = Kind::plain;
  int json_decimals = 0;
  int text_decimals = 0;

  bool is_left_aligned() const { return kind == Kind::text || takes_rest_of_line(); }
  bool takes_rest_of_line() const { return kind == Kind::name || kind == Kind::path || kind == Kind::method; }
};

namespace cell {

constexpr CellUnit decimal(int json_decimals, int text_decimals) {
  return {CellUnit::Kind::decimal, json_decimals, text_decimals};
}

inline constexpr CellUnit plain;                                   // as it is: an id, a flag, nested JSON
inline constexpr CellUnit count{CellUnit::Kind::count};            // 1,234
inline constexpr CellUnit ms = decimal(3, 1);                      // 12.5; the title names the unit
inline constexpr CellUnit short_ms = decimal(3, 2);                // 0.25
inline constexpr CellUnit percent{CellUnit::Kind::percent, 2, 1};  // 12.5%
inline constexpr CellUnit bytes{CellUnit::Kind::bytes};            // 1.50 MB
inline constexpr CellUnit text{CellUnit::Kind::text};              // cut only to a column's fixed width

// In text, a table's first column of these three moves to the end and is shortened to fit the line.
inline constexpr CellUnit name{CellUnit::Kind::name};
inline constexpr CellUnit path{CellUnit::Kind::path};  // loses its start, so that the file's name stays
inline constexpr CellUnit method{CellUnit::Kind::method};

}  // namespace cell

Json cell_json(Json value, CellUnit unit);

// A string stays as it is, whatever the unit.
std::string cell_text(const Json& value, CellUnit unit);

}  // namespace pvanalyze
