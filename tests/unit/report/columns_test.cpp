#include "pvanalyze/report/columns.h"

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/report/csv.h"
#include "pvanalyze/report/result_document.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

struct ShelfRow {
  std::string name;
  uint64_t reads = 0;
  std::optional<double> total_ms;
};

Columns<ShelfRow> shelf_columns() {
  return {
      {"name", "File", cell::name, &ShelfRow::name},
      {"reads", "Reads", cell::count, &ShelfRow::reads},
      {"totalMs", "Total ms", cell::ms, &ShelfRow::total_ms},
      {"isIdle", "", cell::plain, [](const ShelfRow& row) { return row.reads == 0; }},
      {"", "Size", cell::bytes, [](const ShelfRow& row) { return -1.5 * static_cast<double>(row.reads); }}};
}

std::vector<ShelfRow> shelf_rows() {
  return {{"a, \"b\"", 1234567, 1.23456}, {std::string(50, 'x'), 0, std::nullopt}};
}

template <class Write>
std::string output_of_writer(Write write) {
  std::string result;
  Output out([&result](std::string_view part) { result += part; });
  write(out);
  out.flush();
  return result;
}

std::string csv_table_of(const ResultDocument& result, const std::string& table, bool is_main = false) {
  return output_of_writer([&](Output& out) { result.write_csv(out, table, is_main); });
}

std::string csv_cell_of(const Json& value) {
  const std::string csv = csv_table_of(ResultDocument(Json::array({{{"k", value}}})), "", true);
  return csv.substr(2, csv.size() - 3);
}

}  // namespace

TEST_CASE("one description of a table gives its text, JSON and CSV", "[render]") {
  const std::string text = output_of_writer([](Output& out) {
    TextWriter writer(out, {.width = 60});
    shelf_columns().print(writer, shelf_rows());
  });
  CHECK(text ==
        "    Reads  Total ms      Size  File\n"
        "------------------------------------------------------------\n"
        "1,234,567       1.2  -1.85 MB  a, \"b\"\n"
        "        0       n/a       0 B  xxxxxxxxxxxxxxxxxxxxxxxxxx...\n");

  ResultDocument result;
  result.add_table("files", shelf_columns(), shelf_rows());
  CHECK(result.document()["files"][0].dump() ==
        R"({"name":"a, \"b\"","reads":1234567,"totalMs":1.235,"isIdle":false})");
  CHECK(csv_table_of(result, "files") == "name,reads,totalMs,isIdle\n\"a, \"\"b\"\"\",1234567,1.235,false\n" +
                                             std::string(50, 'x') + ",0,,true\n");
}

TEST_CASE("a CSV table with no rows still has its header", "[render]") {
  ResultDocument result;
  result.add_table("files", shelf_columns(), std::vector<ShelfRow>());
  CHECK(csv_table_of(result, "files") == "name,reads,totalMs,isIdle\n");
}

TEST_CASE("the CSV rows of a nested table say whose they are", "[render]") {
  const ResultDocument result(
      Json::parse(R"([{"processId":1,"n":5,"heaps":[{"heap":0},{"heap":1,"extra":[2,3]}]},
                                      {"processId":2,"n":6,"heaps":[{"heap":0}]}])"));
  CHECK(csv_table_of(result, "heaps") == "processId,heap,extra\n1,0,\n1,1,\"[2,3]\"\n2,0,\n");
}

TEST_CASE("text in CSV cannot become a formula, or a second row", "[render]") {
  CHECK(csv_cell_of("=1+1") == "'=1+1");
  CHECK(csv_cell_of("+1") == "'+1");
  CHECK(csv_cell_of("-1") == "'-1");
  CHECK(csv_cell_of("@SUM(A1)") == "'@SUM(A1)");
  CHECK(csv_cell_of(" =1") == " '=1");
  CHECK(csv_cell_of("a;=1") == "\"a;'=1\"");
  CHECK(csv_cell_of("\t=1\r\n") == "\\t=1\\r\\n");
  CHECK(csv_cell_of("a-b=c") == "a-b=c");
  CHECK(csv_cell_of(-1.5) == "-1.5");
  CHECK(csv_cell_of(-HUGE_VAL) == "'-Infinity");
}

}  // namespace pvanalyze::test
