// The reference pages name every option and every JSON key that the program has.
#include <algorithm>
#include <set>

#include "pvanalyze/base/text.h"
#include "pvanalyze/commands/framework/command.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

// These objects have keys that come from the trace, or are metrics.
void collect_keys(const Document& value, std::set<std::string>& keys) {
  for (auto member = value.begin(); value.is_structured() && member != value.end(); ++member) {
    if (value.is_object()) keys.insert(member.key());
    const bool is_open =
        value.is_object() && member->is_object() &&
        std::set<std::string>{"payload", "summary", "stacks", "metrics"}.contains(member.key());
    if (!is_open) collect_keys(*member, keys);
  }
}

// All the pages under docs/, one after another.
std::string manual() {
  std::string pages;
  for (const auto& entry : std::filesystem::directory_iterator(source_root / "docs")) {
    if (entry.path().extension() == ".md") pages += read_text(entry.path()) + '\n';
  }
  return pages;
}

}  // namespace

TEST_CASE("the option reference is what the commands' definitions give", "[docs]") {
  INFO("To renew it: build/pvanalyze manpage --markdown -o docs/options.md");
  const std::string printed = run("manpage --markdown").out;
  const std::string page = read_text(source_root / "docs/options.md");
  const std::vector<std::string_view> lines = split(printed, '\n');
  const std::vector<std::string_view> kept = split(page, '\n');
  for (size_t index = 0; index < std::min(lines.size(), kept.size()); ++index)
    REQUIRE(kept[index] == lines[index]);
  CHECK(kept.size() == lines.size());
}

TEST_CASE("the option reference has every option that --help has", "[docs]") {
  const std::string page = run("manpage --markdown").out;
  const auto section = [&page](const std::string& title) {
    const size_t start = page.find("\n## " + title + "\n");
    REQUIRE(start != std::string::npos);
    return page.substr(start, page.find("\n## ", start + 1) - start);
  };
  for (const std::unique_ptr<Command>& command : registered_commands()) {
    const std::string name(command->definition().name);
    CAPTURE(name);
    const std::string known = section(name) + section("Shared options");
    const std::string help = run(name + " --help").out;
    for (const std::string_view line : split(help, '\n')) {
      if (line.starts_with("  --"))
        CHECK_THAT(known, has("| `" + std::string(split(line.substr(2), ' ').front())));
    }
  }
}

TEST_CASE("each JSON key is in the reference", "[docs]") {
  const std::string page = manual();
  std::set<std::string> keys;
  for (const Buffer& trace : {trace_of_everything(), real_trace("killed-net10"), real_trace("datas-net10")}) {
    for (const std::string& line : every_command_line()) {
      if (line.ends_with("--format json")) collect_keys(run(trace, line).json(), keys);
    }
  }
  collect_keys(json_of("diff gc-net10 gc-net10 --fail-if gc.count>1"), keys);
  collect_keys(json_of("events payloads-net10"), keys);
  CHECK(keys.size() > 200);
  std::string missing;
  for (const std::string& key : keys) {
    if (page.find("`" + key + "`") == std::string::npos) missing += key + " ";
  }
  CAPTURE(missing);
  CHECK(missing.empty());
}

}  // namespace pvanalyze::test
