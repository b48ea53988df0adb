// A table described once. Each column has a JSON key, a title, a unit and a getter, and the same description
// gives the text table, the JSON rows and the CSV:
//
//   const Columns<FileRow> columns{{"name", "File", cell::name, &FileRow::name},
//                                  {"reads", "Reads", cell::count, &FileRow::reads},
//                                  {"totalMs", "Total ms", cell::ms, &FileRow::total_ms}};
//
// A column without a title is left out of the text, and one without a key is left out of JSON and CSV.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "pvanalyze/report/cell.h"
#include "pvanalyze/report/json.h"
#include "pvanalyze/report/table.h"
#include "pvanalyze/symbols/frame_name.h"

namespace pvanalyze {

struct ColumnHead {
  std::string key;
  std::string title;
  CellUnit unit;
  size_t width = 0;  // in text; 0 fits the column to its cells
};

template <class Row>
struct DataColumn {
  // The getter is a member of the row or a function of it. It returns anything that JSON can hold, or an
  // optional of that: an empty one is null in JSON and "n/a" in text. A FrameName is given in full in JSON,
  // where the row then ends in its "displayName", and as in the source in text.
  template <class Getter>
  DataColumn(std::string key, std::string title, CellUnit unit, Getter getter, size_t width = 0)
      : head{std::move(key), std::move(title), unit, width},
        get([getter](const Row& row) { return to_value(std::invoke(getter, row)); }) {
    using Result = std::remove_cvref_t<std::invoke_result_t<Getter, const Row&>>;
    if constexpr (std::is_same_v<Result, FrameName> || std::is_same_v<Result, std::optional<FrameName>>)
      get_name = [getter](const Row& row) { return std::invoke(getter, row); };
  }

  ColumnHead head;
  std::function<Json(const Row&)> get;
  std::function<std::optional<FrameName>(const Row&)> get_name;  // only of a column of FrameNames

 private:
  static Json to_value(const FrameName& name) { return name.full(); }
  static Json to_value(const std::optional<FrameName>& name) { return name ? Json(name->full()) : Json(); }

  template <class T>
  static Json to_value(const std::optional<T>& value) {
    return or_null(value);
  }

  template <class T>
  static Json to_value(const T& value) {
    return Json(value);
  }
};

// The part of `Columns::print` that does not depend on the type of the rows.
void print_columns(TextWriter& text, const std::vector<ColumnHead>& heads, TableStyle style, size_t row_count,
                   const std::function<Json(size_t row, size_t column)>& value_at,
                   const std::function<std::optional<FrameName>(size_t row, size_t column)>& name_at,
                   const std::function<void(size_t row)>& after_row);

template <class Row>
class Columns {
 public:
  Columns(std::initializer_list<DataColumn<Row>> columns) : columns_(columns) {}

  // For the columns that only some runs have.
  void add(DataColumn<Row> column) { columns_.push_back(std::move(column)); }
  void add(const Columns& more) {
    for (const DataColumn<Row>& column : more.columns_) add(column);
  }

  std::vector<std::string> keys() const {
    std::vector<std::string> keys;
    for (const DataColumn<Row>& column : columns_) {
      if (!column.head.key.empty()) keys.push_back(column.head.key);
    }
    if (named_column() != nullptr) keys.emplace_back("displayName");
    return keys;
  }

  Json object(const Row& row) const {
    Json json = Json::object();
    add_to(json, row);
    return json;
  }

  void add_to(Json& object, const Row& row) const {
    for (const DataColumn<Row>& column : columns_) {
      if (!column.head.key.empty()) object[column.head.key] = cell_json(column.get(row), column.head.unit);
    }
    if (const DataColumn<Row>* const column = named_column()) {
      const std::optional<FrameName> name = column->get_name(row);
      object["displayName"] = name ? Json(name->display()) : Json();
    }
  }

  template <class Rows>
  Json array(const Rows& rows) const {
    return array_of(rows, [this](const Row& row) { return object(row); });
  }

  // `after_row` prints what stands under a row, such as its call sites.
  void print(TextWriter& text, const std::vector<Row>& rows, TableStyle style = {},
             const std::function<void(const Row&)>& after_row = {}) const {
    std::vector<ColumnHead> heads;
    for (const DataColumn<Row>& column : columns_) heads.push_back(column.head);
    const auto value_at = [&](size_t row, size_t column) { return columns_[column].get(rows[row]); };
    const auto name_at = [&](size_t row, size_t column) {
      return columns_[column].get_name ? columns_[column].get_name(rows[row]) : std::nullopt;
    };
    print_columns(text, heads, style, rows.size(), value_at, name_at, [&](size_t i) {
      if (after_row) after_row(rows[i]);
    });
  }

 private:
  const DataColumn<Row>* named_column() const {
    for (const DataColumn<Row>& column : columns_) {
      if (column.get_name && !column.head.key.empty()) return &column;
    }
    return nullptr;
  }

  std::vector<DataColumn<Row>> columns_;
};

}  // namespace pvanalyze
