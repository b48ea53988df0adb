#include "pvanalyze/report/table.h"

#include <algorithm>

#include "pvanalyze/base/unicode.h"

namespace pvanalyze {

Table::Table(TextWriter& text, std::vector<Column> columns, TableStyle style)
    : text_(text), columns_(std::move(columns)), style_(style) {
  std::vector<std::string> titles;
  for (const Column& column : columns_) titles.push_back(column.title);
  if (style_.rule_above) rule();
  text_.strong(joined(titles));
  rule();
}

void Table::row(const std::vector<std::string>& cells) {
  text_.line("{}", joined(cells));
}

size_t Table::column_start(size_t column) const {
  size_t start = style_.indent;
  for (size_t i = 0; i < column; ++i) start += columns_[i].width + style_.gap;
  return start;
}

// Widths count UTF-16 code units, as the original's do.
std::string Table::joined(const std::vector<std::string>& cells) const {
  std::string line(style_.indent, ' ');
  for (size_t i = 0; i < cells.size(); ++i) {
    const Column& column = columns_.at(i);
    const std::string cell = text_.shown(cells[i]);
    const size_t padding = column.width - std::min(column.width, utf16_length(cell));
    if (i > 0) line.append(style_.gap, ' ');
    if (column.align == Align::right) line.append(padding, ' ');
    line += cell;
    if (column.align == Align::left && i + 1 < cells.size()) line.append(padding, ' ');
  }
  return line;
}

void Table::rule() {
  constexpr size_t longest_open_column = 60;
  const size_t last_width =
      columns_.back().width > 0 ? columns_.back().width : std::min(last_column_room(), longest_open_column);
  const size_t length =
      style_.rule > 0 ? style_.rule : column_start(columns_.size() - 1) + last_width - style_.indent;
  text_.line("{}{}", std::string(style_.indent, ' '), std::string(length, '-'));
}

}  // namespace pvanalyze
