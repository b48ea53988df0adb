#include "option_aliases.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace pvanalyze::cli {
namespace {

struct OptionAlias {
  std::string_view option;
  std::string_view alias;
};

// If two options of a command have the same alias, the one that stands first here gets it.
constexpr auto option_aliases = std::to_array<OptionAlias>({
    {"--output", "-o"},
    {"--process-id", "-p"},
    {"--process-id", "--pid"},
    {"--process", "-p"},
    {"--process", "--pid"},
    {"--tid", "--thread"},
    {"--top", "--limit"},
    {"--limit", "--top"},
    {"--longest", "--top"},
    {"--longest", "--limit"},
});

}  // namespace

void add_aliases(std::vector<Option>& options) {
  for (const OptionAlias& row : option_aliases) {
    const std::vector<std::string> taken = names_of(options);
    if (std::find(taken.begin(), taken.end(), row.alias) != taken.end()) continue;
    for (Option& option : options) {
      if (option.name == row.option) option.other_names.emplace_back(row.alias);
    }
  }
}

std::vector<std::string> names_of(const Option& option) {
  std::vector<std::string> names{option.name};
  names.insert(names.end(), option.other_names.begin(), option.other_names.end());
  return names;
}

std::vector<std::string> names_of(const std::vector<Option>& options) {
  std::vector<std::string> names{"--help"};
  for (const Option& option : options) {
    for (std::string& name : names_of(option)) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace pvanalyze::cli
