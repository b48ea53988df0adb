// The examples in the docs and in --help are run as they stand.
#include "shell.h"

namespace pvanalyze::test {
namespace {

using Lines = std::vector<std::string_view>;

struct Example {
  std::string command;
  Lines output;
};

// In a "console" block, each "$ " line is a command and the lines after it are what it prints.
std::vector<Example> examples_in(std::string_view page) {
  std::vector<Example> examples;
  bool in_block = false;
  for (const std::string_view line : split(page, '\n')) {
    if (line.starts_with("```")) {
      in_block = line == "```console";
    } else if (in_block && line.starts_with("$ ")) {
      examples.push_back({std::string(line.substr(2))});
    } else if (in_block) {
      examples.at(examples.size() - 1).output.push_back(line);
    }
  }
  return examples;
}

// A line of "..." stands for any lines. Blanks at the end of a line, and of the output, do not count.
bool shows(std::span<const std::string_view> shown, std::span<const std::string_view> printed) {
  const auto stripped = [](std::string_view line) { return line.substr(0, line.find_last_not_of(' ') + 1); };
  if (shown.empty())
    return std::all_of(printed.begin(), printed.end(), [](auto line) { return line.empty(); });
  if (shown.front() == "..." && shows(shown.subspan(1), printed)) return true;
  if (printed.empty()) return false;
  if (shown.front() == "...") return shows(shown, printed.subspan(1));
  return shown.front() == stripped(printed.front()) && shows(shown.subspan(1), printed.subspan(1));
}

}  // namespace

TEST_CASE("the examples in the docs print what they show", "[docs]") {
  std::vector<std::filesystem::path> pages{source_root / "README.md"};
  for (const auto& entry : std::filesystem::directory_iterator(source_root / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  const Scratch folder;
  std::filesystem::create_directory_symlink(source_root / "testdata", folder.path() / "testdata");
  std::filesystem::create_directory_symlink(binary_root, folder.path() / "build");
  size_t count = 0;
  for (const std::filesystem::path& path : pages) {
    const std::string page = read_text(path);
    for (const Example& example : examples_in(page)) {
      const Result result = bash(folder, "set +e; exec 2>&1; " + example.command);
      INFO(path.filename().string() << ": " << example.command << "\n" << result.out);
      CHECK(result.code == 0);
      CHECK(shows(example.output, split(result.out, '\n')));
      ++count;
    }
  }
  CHECK(count >= 15);
}

TEST_CASE("the examples in each command's help are accepted", "[docs]") {
  const Result result = bash(R"(
    cp "$DATA/alloc-tick-net10.nettrace" trace.nettrace
    cp "$DATA/synthetic-machine.etl" trace.etl
    cp "$DATA/listings/Listed.dll" App.dll
    for command in $(pvanalyze --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p'); do
      [[ ! $command =~ ^(ps|collect|monitor|asm)$ ]] || continue # Other tests give those a process.
      pvanalyze $command --help | sed -n '/^Examples:/,/^$/p' | grep '^  pvanalyze'
    done >examples
    for name in base new; do cp "$DATA/clinic-leak-before-net10.nettrace.gz" $name.nettrace; done
    bash -e examples >/dev/null
    wc -l <examples)");
  CAPTURE(result.err);
  REQUIRE(result.code == 0);
  CHECK(std::stoi(result.out) > 30);
}

}  // namespace pvanalyze::test
