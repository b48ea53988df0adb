#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "pvanalyze/commands/framework/command.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

using CsvRows = std::vector<std::vector<std::string>>;

// Reads RFC 4180, and requires each row to have as many cells as the header.
CsvRows read_csv(const Result& result) {
  REQUIRE(result.code == 0);
  CsvRows rows;
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  char previous = 0;
  for (const char letter : result.out) {
    if (letter == '"') {
      if (!is_quoted && previous == '"') cells.back() += '"';
      is_quoted = !is_quoted;
    } else if (letter == ',' && !is_quoted) {
      cells.emplace_back();
    } else if (letter == '\n' && !is_quoted) {
      rows.push_back(std::exchange(cells, {""}));
      REQUIRE(rows.back().size() == rows.front().size());
    } else {
      cells.back() += letter;
    }
    previous = letter;
  }
  return rows;
}

// Each key of a row in JSON is a column, and holds the same value.
void check_same_as_json(const CsvRows& rows, const Document& json_rows) {
  REQUIRE_FALSE(json_rows.empty());
  REQUIRE(rows.size() == json_rows.size() + 1);
  for (auto member = json_rows.back().begin(); member != json_rows.back().end(); ++member) {
    if (member.key() == "children") continue;
    CAPTURE(member.key());
    const auto title = std::find(rows.front().begin(), rows.front().end(), member.key());
    REQUIRE(title != rows.front().end());
    const std::string& cell = rows.back()[static_cast<size_t>(title - rows.front().begin())];
    if (member->is_string()) {
      CHECK(cell == member->get<std::string>());
    } else {
      CHECK((cell.empty() ? Document() : Document::parse(cell)) == *member);
    }
  }
}

struct CsvCase {
  std::string line;
  std::string table;    // empty for the one that the options call for
  std::string pointer;  // to the same rows in JSON
};

}  // namespace

TEST_CASE("each table in CSV has the keys and values of the JSON", "[csv]") {
  const std::vector<CsvCase> cases{{"info gc-server-net8", "", "/processes"},
                                   {"info gc-server-net8", "providers", "/providers"},
                                   {"summary locks-net10", "", "/findings"},
                                   {"gcstats gc-server-net8", "", ""},
                                   {"gcstats gc-server-net8 --longest 3 --details", "", ""},
                                   {"gcstats gc-server-net8 --details", "heaps", "/0/heaps"},
                                   {"datas datas-net8", "", "/0/tuningEvents"},
                                   {"datas datas-net8 --samples", "", "/0/sampleEvents"},
                                   {"jitstats jit-net10", "", ""},
                                   {"jitstats jit-net10 --top 3", "", "/0/top"},
                                   {"alloc alloc-tick-net10 --stacks", "", "/allocations"},
                                   {"exceptions exceptions-net10 --stacks", "", "/exceptions"},
                                   {"contention locks-net10", "", "/methods"},
                                   {"contention locks-net10", "locks", "/locks"},
                                   {"events eventsource-net10 --limit 20 --stacks", "", ""},
                                   {"events eventsource-net10 --list", "", ""},
                                   {"cpustacks cpu-net10", "", "/items"},
                                   {"calltree cpu-net10 --depth 1", "", "/nodes"},
                                   {"timeline gc-server-net8 --buckets 5", "gc", "/lanes/gc"},
                                   {"snapshot cpu-net10 --at 500", "", "/cpu/topMethods"},
                                   {"diff locks-net10 exceptions-net10", "", "/metrics"}};
  for (const CsvCase& each : cases) {
    CAPTURE(each.line, each.table);
    const CsvRows rows =
        read_csv(run(each.line + " --format csv" + (each.table.empty() ? "" : " --table " + each.table)));
    check_same_as_json(rows, json_of(each.line).at(Document::json_pointer(each.pointer)));
  }
}

TEST_CASE("every table of every command is valid CSV with a header, even with no rows", "[csv]") {
  size_t tables = 0;
  for (const std::unique_ptr<Command>& command : registered_commands()) {
    const Definition definition = command->definition();
    if (!definition.opens_traces) continue;
    std::string line(definition.name);
    CAPTURE(line);
    CHECK_FALSE(definition.tables.empty());
    if (line == "diff") line += " synthetic-no-events";
    if (line == "snapshot") line += " --at 15";
    for (const std::string& table : definition.tables) {
      CAPTURE(table);
      const std::string options = " --format csv" + (definition.tables.size() > 1 ? " --table " + table : "");
      for (const Buffer& trace : {trace_of_everything(), real_trace("synthetic-no-events")})
        CHECK_FALSE(read_csv(run(trace, line + options)).empty());
      ++tables;
    }
  }
  CHECK(tables > 40);
}

TEST_CASE("trees, lanes and counts by name become flat tables", "[csv]") {
  RuntimeTrace story;
  const uint64_t main = story.method("App.Program", "Main");
  story.samples(0, 10, 1, {story.method("App.Program", "Work"), main}, true);
  story.thrown(5, "=cmd|' /C calc'!A0", "+1", {main});
  const Buffer trace = story.finish();

  const CsvRows tree = read_csv(run(trace, "calltree --format csv"));
  CHECK(tree.at(0).back() + tree.at(1).back() + tree.at(2).back() == "depth01");
  const CsvRows neighbours = read_csv(run(trace, "calltree --caller-callee Work --format csv"));
  CHECK(neighbours.at(2).front() + " " + neighbours.at(2).back() == "App!App.Program.Main() caller");

  CHECK(
      run(trace, "timeline --lanes exceptions,events --buckets 5 --format csv")
          .out.starts_with("startMs,exceptions.count,exceptions.topType,exceptions.rethrows,events.count\n"));
  CHECK(run(trace, "exceptions --format csv --table summary").out == "name,value\n'=cmd|' /C calc'!A0,1\n");
  CHECK_THAT(run(trace, "exceptions --format csv").out, has(",'+1,"));
  CHECK(run(trace, "exceptions --table summary").code == 1);
}

TEST_CASE("a tree in CSV has the source lines that its JSON has", "[csv]") {
  const std::string line = "calltree lines-net10 --stack-source exceptions --depth 1 --app --symbols '" +
                           (source_root / "testdata/symbols/portable").string() + "'";
  const Document nodes = json_of(line)["nodes"];
  REQUIRE(nodes.back().contains("line"));
  check_same_as_json(read_csv(run(line + " --format csv")), nodes);
}

TEST_CASE("the compact option prints the same JSON on one line", "[csv]") {
  const Buffer trace = trace_of_everything();
  for (const std::string& line : every_command_line()) {
    if (!line.ends_with("--format json")) continue;
    CAPTURE(line);
    const Result compact = run(trace, line + " --compact");
    CHECK(compact.out.find('\n') + 1 == compact.out.size());
    CHECK(compact.json() == run(trace, line).json());
  }
  CHECK_THAT(run(trace, "gcstats --compact").err, has("--compact needs --format json"));
}

TEST_CASE("a nested table has the same header with and without rows", "[csv]") {
  for (const std::string line :
       {"counters clinic-counters-net8 --table intervals",
        "gcstats gc-server-net8 --timeline --table generations", "gcstats gc-server-net8 --table heaps",
        "datas datas-net8 --table sampleEvents", "jitstats jit-net10 --table top"}) {
    CAPTURE(line);
    const CsvRows full = read_csv(run(line + " --format csv"));
    REQUIRE(full.size() > 1);
    CHECK(read_csv(run(line + " --format csv --from 9999s")) == CsvRows{full.front()});
  }
}

}  // namespace pvanalyze::test
