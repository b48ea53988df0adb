// Data flows one way: docs/architecture.md has the picture that this table spells out.
#include <algorithm>
#include <map>

#include "pvanalyze/base/text.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

const std::map<std::string, std::string> may_include{
    {"base", ""},
    {"trace", "base"},
    {"profile", "base symbols"},
    {"schema", "base trace"},
    {"sources", "base trace schema"},
    {"symbols", "base trace schema"},
    {"listings", "base symbols"},
    {"record", "base trace schema sources symbols listings"},
    {"analysis", "base trace schema symbols listings profile"},
    {"report", "base trace schema symbols profile analysis"},
    {"export", "base profile report"},
    {"commands", "base trace schema symbols record profile analysis report export listings"},
    {"cli", "base sources record analysis report commands"}};

// Calls `visit(module, file, header)` for each include, the last with its quotes or brackets.
template <class Visitor>
void for_each_include(Visitor visit) {
  for (const char* const root : {"src", "include/pvanalyze"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_root / root)) {
      const std::filesystem::path file = entry.path().lexically_relative(source_root / root);
      if (!file.has_parent_path() || (file.extension() != ".h" && file.extension() != ".cpp")) continue;
      const std::string content = read_text(entry.path());
      for (const std::string_view line : split(content, '\n')) {
        if (line.starts_with("#include "))
          visit(file.begin()->string(), file.generic_string(), line.substr(9));
      }
    }
  }
}

}  // namespace

TEST_CASE("a module includes only the modules below it", "[project]") {
  size_t count = 0;
  for_each_include([&count](const std::string& module, const std::string& file, std::string_view header) {
    CAPTURE(file, header);
    CHECK_THAT(std::string(header), !has("..") && !has(".cpp"));
    if (!header.starts_with("\"pvanalyze/")) return;
    const std::string target(split(header, '/').at(1));
    CHECK_THAT(" " + module + " " + may_include.at(module) + " ", has(" " + target + " "));
    ++count;
  });
  CHECK(count > 300);
}

// A folder may include only those before it, so there can be no cycle.
TEST_CASE("inside analysis, includes go one way too", "[project]") {
  const std::vector<std::string_view> order = split(
      "events processes stacks survey "
      "awaits counters cpu exceptions gc heap io jit locks memory thread_pool requests "
      "findings overview triggers",
      ' ');
  const auto rank_of = [&order](std::string_view folder) {
    const auto found = std::find(order.begin(), order.end(), folder);
    REQUIRE(found != order.end());
    return found - order.begin();
  };
  size_t count = 0;
  for_each_include([&](const std::string& module, const std::string& file, std::string_view header) {
    if (module != "analysis" || !header.starts_with("\"pvanalyze/analysis/")) return;
    CAPTURE(file, header);
    CHECK(rank_of(split(header, '/').at(2)) <= rank_of(split(file, '/').at(1)));
    ++count;
  });
  CHECK(count > 100);
}

TEST_CASE("only base includes a header of the operating system", "[project]") {
  for_each_include([](const std::string& module, const std::string& file, std::string_view header) {
    if (module == "base" || !header.ends_with(".h>")) return;
    if (file == "symbols/elf/elf_file.cpp") return;  // those of elfutils
    CAPTURE(file, header);
    CHECK((header.starts_with("<fmt/") || header == "<zlib.h>" || header == "<unzip.h>" ||
           header == "<Zydis/Zydis.h>"));
  });
}

}  // namespace pvanalyze::test
