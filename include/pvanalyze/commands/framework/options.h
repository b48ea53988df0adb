// A command's options as data. The parser, `--help`, the man page, docs/options.md and the shell
// completions are all made from it. Each option is bound to a variable, whose value beforehand is its
// default.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pvanalyze/base/option_values.h"

namespace pvanalyze {

struct Option {
  std::string name;
  std::string value_name;  // empty for a flag
  std::string help;
  std::function<void(const std::string&)> set;  // throws UsageError; a flag gets "true" or "false"
  std::string default_text;
  std::vector<std::string> choices;
  bool is_required = false;
  bool is_repeatable = false;            // each value adds to the earlier ones
  std::vector<std::string> other_names;  // such as "-o"

  bool is_flag() const { return value_name.empty(); }
};

template <class Value>
using Choices = std::vector<std::pair<std::string_view, Value>>;

template <class Value>
std::string_view name_in(const Choices<Value>& choices, Value value) {
  return std::find_if(choices.begin(), choices.end(),
                      [value](auto& choice) { return choice.second == value; })
      ->first;
}

// An option that is given twice is set twice, so the last value holds unless the option is repeatable.
class Options {
 public:
  Option& add(Option option) { return options_.emplace_back(std::move(option)); }

  Option& flag(const std::string& name, bool& target, std::string help);
  Option& text(const std::string& name, std::string value_name, std::string& target, std::string help);
  // Repeatable.
  Option& texts(const std::string& name, std::string value_name, std::vector<std::string>& target,
                std::string help);
  Option& count(const std::string& name, size_t& target, std::string help);
  Option& count(const std::string& name, std::optional<size_t>& target, std::string help);
  Option& time(const std::string& name, double& target_ms, std::string help);

  template <class Id>
  Option& id(const std::string& name, std::optional<Id>& target, std::string help) {
    return add({name, "ID", std::move(help), [name, &target](const std::string& text) {
                  target = static_cast<Id>(parse_count(name, text));
                }});
  }

  template <class Value>
  Option& choice(const std::string& name, Value& target, const Choices<Value>& choices, std::string help) {
    std::vector<std::string> names;
    for (const auto& entry : choices) names.emplace_back(entry.first);
    auto set = [name, names, choices, &target](const std::string& text) {
      target = choices[parse_choice(name, text, names)].second;
    };
    return add({name, "CHOICE", std::move(help), set, std::string(name_in(choices, target)), names});
  }

  // Takes the words after `--`: a program to start, and its arguments.
  void program(std::vector<std::string>& target) { program_ = &target; }

  const std::vector<Option>& all() const { return options_; }
  std::vector<Option>& all() { return options_; }
  std::vector<std::string>* program() const { return program_; }

 private:
  std::vector<Option> options_;
  std::vector<std::string>* program_ = nullptr;
};

}  // namespace pvanalyze
