// CSV as RFC 4180 has it, in UTF-8, with a line feed after each row. The cells are the values of the JSON.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/base/output.h"
#include "pvanalyze/report/json.h"

namespace pvanalyze {

class CsvWriter {
 public:
  // Writes the header.
  CsvWriter(Output& out, std::vector<std::string> keys);

  // A key that the object lacks gives an empty cell.
  void row(const Json& object);

  // A row cell by cell, for tables of millions of rows. Null is an empty cell, and an object or an array is
  // its JSON on one line.
  void value(const Json& value);

  // Text that a spreadsheet would take for a formula gets an apostrophe before it.
  void text(std::string_view text);

  void end_row();

 private:
  void begin_cell();
  void write_text(std::string_view text);

  Output& out_;
  std::vector<std::string> keys_;
  bool is_first_cell_ = true;
  std::string json_text_;
  Output json_out_;
};

// The header is every key that some row has, in the order of the rows; with no rows it is `keys_if_empty`.
void write_csv(Output& out, const Json& rows, const std::vector<std::string>& keys_if_empty);

}  // namespace pvanalyze
