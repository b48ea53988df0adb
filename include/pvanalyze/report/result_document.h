// What a command found, as a JSON document that knows its tables. JSON prints all of it, and CSV one table.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pvanalyze/report/columns.h"
#include "pvanalyze/report/json.h"

namespace pvanalyze {

// The keys of each table's rows, by the table's name. CSV needs them for a table that has no rows.
using TableHeaders = std::map<std::string, std::vector<std::string>>;

// The header of a table that stands in each row of another: the keys that identify that row, then its own.
std::vector<std::string> nested_keys(std::vector<std::string> outer_keys,
                                     const std::vector<std::string>& keys);

class ResultDocument {
 public:
  ResultDocument() = default;
  explicit ResultDocument(Json document, TableHeaders headers = {})
      : document_(std::move(document)), headers_(std::move(headers)) {}

  // Keys stand in the order in which they are added.
  void add(const std::string& key, Json value) { document_[key] = std::move(value); }
  void add_all(const Json& object) { document_.update(object); }

  template <class Row, class Rows>
  void add_table(const std::string& key, const Columns<Row>& columns, const Rows& rows) {
    add(key, columns.array(rows));
    describe_table(key, columns.keys());
  }

  // Gives the header that a table has when it has no rows. `add_table` does that by itself.
  void describe_table(const std::string& name, std::vector<std::string> keys) {
    headers_[name] = std::move(keys);
  }

  const Json& document() const { return document_; }

  // Writes one table. A table is an array of objects under the key `name`, at any depth; the outermost wins.
  // Where it stands in each row of another array, its rows begin with the keys that identify that row, such
  // as `processId`. A document that is an array is itself the main table, unless its rows have such a key. An
  // object of plain values is a table too, with the columns `name` and `value`.
  void write_csv(Output& out, const std::string& name, bool is_main) const;

 private:
  Json document_ = Json::object();
  TableHeaders headers_;
};

}  // namespace pvanalyze
