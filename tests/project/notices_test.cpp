// Packages must carry the licence notice of every library that is built into the program.
#include <filesystem>
#include <string>

#include "pvanalyze/base/text.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {

TEST_CASE("each library that the build can fetch has a notice", "[project]") {
  const std::string rules = read_text(source_root / "cmake/dependencies.cmake");
  size_t count = 0;
  for (const std::string_view line : split(rules, '\n')) {
    const std::string_view call = trim(line);
    if (!call.starts_with("pvanalyze_fetch(") && !call.starts_with("pvanalyze_require(")) continue;
    const std::string_view name = split(call.substr(call.find('(') + 1), ' ').front();
    if (name == "${name}" || name == "Catch2") continue;  // Only the tests use Catch2.
    CAPTURE(name);
    bool has_notice = false;
    for (const auto& entry : std::filesystem::directory_iterator(source_root / "cmake/notices"))
      has_notice = has_notice || equals_ignoring_case(entry.path().stem().string(), name);
    CHECK(has_notice);
    ++count;
  }
  CHECK(count >= 8);
}

}  // namespace pvanalyze::test
