#include "pvanalyze/report/csv.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/report/json_writer.h"
#include "pvanalyze/report/text_writer.h"

namespace pvanalyze {
namespace {

bool starts_formula(char letter) {
  return letter == '=' || letter == '+' || letter == '-' || letter == '@';
}

// A spreadsheet begins a cell at the start of the text and, where the locale's separator is the semicolon,
// after each of those too. It skips spaces and quotes there before it looks for a formula.
std::string without_formulas(std::string_view text) {
  std::string safe;
  bool at_cell_start = true;
  for (const char letter : text) {
    if (at_cell_start && starts_formula(letter)) safe += '\'';
    safe += letter;
    at_cell_start = letter == ';' || (at_cell_start && (letter == ' ' || letter == '"'));
  }
  return safe;
}

}  // namespace

CsvWriter::CsvWriter(Output& out, std::vector<std::string> keys)
    : out_(out),
      keys_(std::move(keys)),
      json_out_([this](std::string_view text) { json_text_ += text; }, out.secrets()) {
  for (const std::string& key : keys_) text(key);
  if (!keys_.empty()) end_row();
}

void CsvWriter::row(const Json& object) {
  for (const std::string& key : keys_) {
    const auto member = object.find(key);
    if (member == object.end()) {
      begin_cell();
    } else if (key == url_path_key && member->is_string()) {
      write_text(out_.masked(member->get_ref<const std::string&>(), /*is_url_path=*/true));
    } else {
      value(*member);
    }
  }
  end_row();
}

void CsvWriter::value(const Json& value) {
  if (value.is_null()) return begin_cell();
  if (value.is_string()) return text(value.get_ref<const std::string&>());
  json_text_.clear();
  JsonWriter(json_out_, JsonStyle::compact).document(value);
  json_out_.flush();
  json_text_.pop_back();  // the line feed
  if (value.is_structured()) return write_text(json_text_);
  if (json_text_.starts_with('"')) return text(json_text_.substr(1, json_text_.size() - 2));  // "-Infinity"
  begin_cell();
  out_.write(json_text_);
}

void CsvWriter::text(std::string_view text) {
  write_text(out_.masked(text));
}

// Control characters are escaped as in a text table, so a row is one line and is safe on a terminal.
void CsvWriter::write_text(std::string_view text) {
  begin_cell();
  const std::string safe = without_formulas(printable(text));
  if (safe.find_first_of(",\";") == std::string::npos) return out_.write(safe);
  out_.write('"');
  for (const char letter : safe) {
    if (letter == '"') out_.write('"');
    out_.write(letter);
  }
  out_.write('"');
}

void CsvWriter::end_row() {
  out_.write('\n');
  is_first_cell_ = true;
}

void CsvWriter::begin_cell() {
  if (!std::exchange(is_first_cell_, false)) out_.write(',');
}

void write_csv(Output& out, const Json& rows, const std::vector<std::string>& keys_if_empty) {
  std::vector<std::string> keys;
  for (const Json& row : rows) {
    for (auto member = row.begin(); member != row.end(); ++member) {
      if (std::find(keys.begin(), keys.end(), member.key()) == keys.end()) keys.push_back(member.key());
    }
  }
  CsvWriter csv(out, rows.empty() ? keys_if_empty : keys);
  for (const Json& row : rows) csv.row(row);
}

}  // namespace pvanalyze
