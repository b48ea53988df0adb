#include "pvanalyze/report/columns.h"

#include <algorithm>

#include "pvanalyze/base/unicode.h"
#include "pvanalyze/report/name_column.h"

namespace pvanalyze {
namespace {

// The indexes of the columns that text shows, from left to right. The one that takes the rest of the line
// comes last.
std::vector<size_t> text_order(const std::vector<ColumnHead>& heads) {
  std::vector<size_t> order;
  for (size_t index = 0; index < heads.size(); ++index) {
    if (!heads[index].title.empty()) order.push_back(index);
  }
  const auto open = std::find_if(order.begin(), order.end(),
                                 [&heads](size_t index) { return heads[index].unit.takes_rest_of_line(); });
  if (open != order.end()) std::rotate(open, open + 1, order.end());
  return order;
}

std::string cut_to_fit(const TextWriter& text, std::string cell, const ColumnHead& head, size_t last_room) {
  if (head.unit.kind == CellUnit::Kind::text && head.width > 0) return text.cut(cell, head.width);
  if (head.unit.kind == CellUnit::Kind::name && last_room > 0) return text.cut(cell, last_room);
  if (head.unit.kind == CellUnit::Kind::path && last_room > 0) return text.cut_start(cell, last_room);
  return cell;
}

}  // namespace

void print_columns(TextWriter& text, const std::vector<ColumnHead>& heads, TableStyle style, size_t row_count,
                   const std::function<Json(size_t row, size_t column)>& value_at,
                   const std::function<std::optional<FrameName>(size_t row, size_t column)>& name_at,
                   const std::function<void(size_t row)>& after_row) {
  const std::vector<size_t> order = text_order(heads);
  const auto text_at = [&](size_t row, size_t index) {
    return cell_text(value_at(row, index), heads[index].unit);
  };

  std::vector<Column> columns;
  for (const size_t index : order) {
    const ColumnHead& head = heads[index];
    const bool is_open = index == order.back() && head.unit.is_left_aligned();
    size_t width = head.width;
    if (width == 0 && !is_open) {
      width = utf16_length(head.title);
      for (size_t row = 0; row < row_count; ++row)
        width = std::max(width, utf16_length(text.shown(text_at(row, index))));
    }
    columns.push_back({head.title, width, head.unit.is_left_aligned() ? Align::left : Align::right});
  }

  Table table(text, std::move(columns), style);
  std::vector<std::optional<FrameName>> names;
  for (size_t row = 0; row < row_count; ++row) names.push_back(name_at(row, order.back()));
  const std::vector<std::optional<std::string>> last_cells = fit_names(text, names, table.last_column_room());

  std::vector<std::string> cells;
  for (size_t row = 0; row < row_count; ++row) {
    cells.clear();
    for (const size_t index : order) {
      const size_t last_room = index == order.back() ? table.last_column_room() : 0;
      cells.push_back(cut_to_fit(text, text_at(row, index), heads[index], last_room));
    }
    if (last_cells[row]) cells.back() = *last_cells[row];
    table.row(cells);
    after_row(row);
  }
}

}  // namespace pvanalyze
