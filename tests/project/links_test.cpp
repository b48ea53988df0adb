// The docs point only to what the repository has.
#include <cctype>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "pvanalyze/base/text.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

std::vector<std::filesystem::path> pages_under_docs() {
  std::vector<std::filesystem::path> pages;
  for (const auto& entry : std::filesystem::directory_iterator(source_root / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  return pages;
}

std::vector<std::string> link_targets_in(const std::string& page) {
  std::vector<std::string> targets;
  for (size_t at = page.find("]("); at != std::string::npos; at = page.find("](", at + 1))
    targets.push_back(page.substr(at + 2, page.find(')', at) - at - 2));
  return targets;
}

// As GitHub makes them: "## Kinds, and their JSON" gives "kinds-and-their-json".
std::set<std::string> heading_anchors_in(const std::string& page) {
  std::set<std::string> anchors;
  for (const std::string_view line : split(page, '\n')) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const char letter : line.substr(line.find(' ') + 1)) {
      const auto code = static_cast<unsigned char>(letter);
      if (letter == ' ' || letter == '-') anchor += '-';
      if (std::isalnum(code) != 0) anchor += static_cast<char>(std::tolower(code));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

}  // namespace

TEST_CASE("every link in the docs leads to a file and a heading that exist", "[docs]") {
  std::vector<std::filesystem::path> pages = pages_under_docs();
  pages.insert(pages.end(), {source_root / "README.md", source_root / "testdata/README.md"});
  size_t count = 0;
  for (const std::filesystem::path& page : pages) {
    for (const std::string& target : link_targets_in(read_text(page))) {
      if (target.starts_with("https://")) continue;
      CAPTURE(page.filename().string(), target);
      const size_t mark = target.find('#');
      const std::filesystem::path file = mark == 0 ? page : page.parent_path() / target.substr(0, mark);
      CHECK(std::filesystem::exists(file));
      if (mark != std::string::npos && std::filesystem::exists(file))
        CHECK(heading_anchors_in(read_text(file)).contains(target.substr(mark + 1)));
      ++count;
    }
  }
  CHECK(count > 50);
}

TEST_CASE("the README lists every page of the docs", "[docs]") {
  const std::string readme = read_text(source_root / "README.md");
  for (const std::filesystem::path& page : pages_under_docs()) {
    CAPTURE(page.filename().string());
    CHECK(readme.find("(docs/" + page.filename().string() + ")") != std::string::npos);
  }
}

}  // namespace pvanalyze::test
