// Source lines, against the lines that testdata/workloads/Lines.cs marks with a comment.
#include <algorithm>

#include "pvanalyze/base/text.h"
#include "pvanalyze/symbols/pdb/embedded_pdb.h"
#include "pvanalyze/symbols/pdb/portable_pdb.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

std::filesystem::path symbols_path(const std::string& name) {
  return source_root / "testdata/symbols" / name;
}

std::string with_symbols(const std::string& name) {
  return " --symbols '" + symbols_path(name).string() + "'";
}

size_t line_marked(const std::string& site) {
  const std::string source = read_text(source_root / "testdata/workloads/Lines.cs");
  const size_t mark = source.find("// site: " + site + "\n");
  REQUIRE(mark != std::string::npos);
  return split(source.substr(0, mark), '\n').size();
}

// The row of that line, or null.
Document row_of_site(const Document& result, const std::string& site) {
  for (const Document& row : result["items"]) {
    if (row["line"] == line_marked(site) && row["file"] == "/src/Lines.cs") return row;
  }
  return {};
}

Result throws_by_line(const Scratch& folder) {
  return run(
      "cpustacks lines-net10 --stack-source exceptions --app --group-by line --format json --symbols " +
      folder.quoted());
}

}  // namespace

TEST_CASE("allocations, throws, lock waits and blocking are on their lines", "[lines]") {
  const std::string input =
      GENERATE("lines-net10" + with_symbols("portable"), "lines-embedded-net10" + with_symbols("embedded"));
  const auto by_line = [&input](const std::string& source) {
    return json_of("cpustacks " + input + " --app --group-by line --stack-source " + source);
  };
  CAPTURE(input);
  const Document allocations = by_line("alloc");
  CHECK(row_of_site(allocations, "bytes")["exclusiveSamples"] == 20);
  CHECK(row_of_site(allocations, "longs").is_null());  // Too small to cross the next tick's mark.
  CHECK(row_of_site(allocations, "iterator")["exclusiveSamples"] == 5);
  const Document throws = by_line("exceptions");
  for (const std::string site : {"throw", "null", "async"})
    CHECK(row_of_site(throws, site)["exclusive"] == 20);
  CHECK_THAT(text(row_of_site(throws, "throw")["name"]), has("Program.Refuse("));
  CHECK(row_of_site(by_line("contention"), "lock")["exclusive"] > 100);
  CHECK(row_of_site(by_line("waiting"), "sleep")["exclusive"] > 100);
}

TEST_CASE("call sites, trees and exports show lines", "[lines]") {
  const std::string input = " lines-net10" + with_symbols("portable");
  const std::string thrown = "Lines.cs:" + std::to_string(line_marked("throw"));
  for (const std::string command :
       {"exceptions", "events --type Exception/Start", "calltree --depth 0 --stack-source exceptions",
        "cpustacks --stack-source exceptions --group-by line",
        "cpustacks --stack-source exceptions --group-by line --format folded"}) {
    CAPTURE(command);
    CHECK_THAT(run(command + input).out, has(thrown));
  }
  CHECK_THAT(run("alloc" + input).out, has("Lines.cs:" + std::to_string(line_marked("bytes"))));
  CHECK_THAT(run("contention --app" + input).out, has("Lines.cs:" + std::to_string(line_marked("lock"))));
  const Document result = json_of("exceptions --type InvalidOperation" + input);
  CHECK(result["exceptions"][0]["lines"][0]["line"] == line_marked("throw"));
  CHECK(result["stacks"].front()[0]["lines"][0]["file"] == "/src/Lines.cs");
}

TEST_CASE("a row that is a method names the line with most of its weight", "[lines]") {
  const std::string line = "cpustacks lines-net10 --stack-source exceptions" + with_symbols("portable");
  const Document row = row_with(json_of(line)["items"], "name", "Program.Refuse(");
  CHECK(row["exclusive"] == 20);
  CHECK(row["line"] == line_marked("throw"));
  CHECK(row["linePercent"] == 100);
  CHECK_THAT(run(line).out, has("Lines.cs:" + std::to_string(line_marked("throw")) + " (100%)"));
}

TEST_CASE("the innermost frame of a sample by the runtime has no line", "[lines]") {
  const Document result = json_of("cpustacks lines-net10 --top 0 --stack-source threadtime --group-by line" +
                                  with_symbols("portable"));
  size_t callers_with_lines = 0;
  for (const Document& row : result["items"]) {
    if (row["line"].is_null()) continue;
    CHECK(row["exclusiveSamples"] == 0);
    ++callers_with_lines;
  }
  CHECK(callers_with_lines > 0);
}

TEST_CASE("a PDB is chosen by its signature, and a note says why none was", "[lines]") {
  const Buffer right = read_bytes(symbols_path("portable/Lines.pdb"));
  const pdb::Signature signature = pdb::PortablePdb::parse(right).value().signature();
  Buffer other_build = right;
  ++std::search(other_build.begin(), other_build.end(), signature.begin(), signature.end())[15];
  const Scratch folder;
  const auto check_refusal = [&folder](const std::string& reason) {
    const Result result = throws_by_line(folder);
    CHECK(result.code == 0);
    CHECK(result.json()["items"][0]["line"].is_null());
    CHECK_THAT(result.err, has("no source lines for Lines: " + reason));
  };
  std::filesystem::create_directory(folder.path() / "below");
  folder.put("below/Lines.pdb", right);
  check_refusal("no PDB in the --symbols folders");
  folder.put("Lines.pdb", other_build);
  check_refusal("the PDB of that name does not match");
  folder.put("Lines.pdb", as_bytes("Microsoft C/C++ MSF 7.00\r\n"));
  check_refusal("the PDB is a Windows PDB");
  folder.put("Lines.pdb", Bytes(right).first(200));
  check_refusal("the PDB is damaged");

  folder.put("renamed.PDB", right);
  CHECK(row_of_site(throws_by_line(folder).json(), "throw")["exclusive"] == 20);
}

TEST_CASE("a PDB is found among those of a large solution", "[lines]") {
  const Scratch folder;
  for (int other = 0; other < 200; ++other)
    folder.put("Company.Part" + std::to_string(other) + ".pdb", as_bytes("BSJB"));
  folder.put("Lines.pdb", read_bytes(symbols_path("portable/Lines.pdb")));
  CHECK(row_of_site(throws_by_line(folder).json(), "throw")["exclusive"] == 20);
}

TEST_CASE("lines without a folder that can be read say what is missing", "[lines]") {
  CHECK_THAT(run("cpustacks lines-net10 --group-by line").err, has("--symbols DIR"));
  const Result missing = run("alloc lines-net10 --symbols no-such-folder");
  CHECK(missing.code == 2);
  CHECK_THAT(missing.err, has("'no-such-folder'"));
}

TEST_CASE("a PDB that is cut short anywhere is refused", "[lines]") {
  const Buffer file = read_bytes(symbols_path("portable/Lines.pdb"));
  REQUIRE(pdb::PortablePdb::parse(file));
  size_t accepted = 0;
  for (size_t size = 0; size < file.size(); ++size)
    accepted += pdb::PortablePdb::parse(Bytes(file).first(size)) ? 1U : 0U;
  CHECK(accepted == 0);
}

TEST_CASE("an embedded PDB cannot claim more than it holds", "[lines]") {
  const Buffer assembly = read_bytes(symbols_path("embedded/Lines.dll"));
  const Bytes entry = pdb::find_embedded_pdb(assembly);
  const size_t size = pdb::unpack_embedded_pdb(entry).value().size();
  for (const size_t claimed : {size - 1, size + 1, size_t{UINT32_MAX}})
    CHECK_FALSE(pdb::unpack_embedded_pdb(Payload().raw("MPDB").u32(claimed).raw(entry.subspan(8)).bytes()));
}

}  // namespace pvanalyze::test
