#include "arguments.h"

#include <CLI/CLI.hpp>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze::cli {
namespace {

bool asks_for_help(std::string_view argument) {
  return argument == "--help" || argument == "-h" || argument == "-?";
}

std::unique_ptr<Invocation> find_command(std::string_view name) {
  for (std::unique_ptr<Command>& command : all_commands()) {
    const Definition definition = command->definition();
    if (name == definition.name || (name == definition.alias && !name.empty()))
      return std::make_unique<Invocation>(std::move(command));
  }
  return nullptr;
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& known) {
  const std::string_view closest = closest_match(typed, known);
  return closest.empty() ? "" : fmt::format("; did you mean '{}'?", closest);
}

std::unique_ptr<Invocation> require_command(const std::string& name) {
  if (std::unique_ptr<Invocation> invocation = find_command(name)) return invocation;
  if (name.find(".nettrace") != std::string::npos) {
    throw UsageError(
        fmt::format("a command comes before the trace, as in: pvanalyze summary {}", shell_quoted(name)));
  }
  if (name.starts_with('-')) {
    throw UsageError(fmt::format("a command must come first, not '{}'{}", name,
                                 suggestion(name, {"--help", "--version"})));
  }
  std::vector<std::string> known;
  for (const std::unique_ptr<Command>& command : all_commands())
    known.emplace_back(command->definition().name);
  throw UsageError(fmt::format("unknown command '{}'{}", name, suggestion(name, known)));
}

void refuse_leftovers(const std::vector<std::string>& leftovers, const Invocation& invocation) {
  std::vector<std::string> known{"--help"};
  for (const Option& option : invocation.options()) known.push_back(option.name);
  for (const std::string& word : leftovers) {
    if (!word.starts_with('-') || word == "-" || word == "--") continue;
    const std::string name = word.substr(0, word.find('='));
    throw UsageError(
        fmt::format("{} has no option '{}'{}", invocation.definition().name, name, suggestion(name, known)));
  }
  for (const std::string& word : leftovers) {
    if (word != "--")
      throw UsageError(fmt::format("'{}' is one argument too many for: {}", word, invocation.usage()));
  }
}

// The original's parser also takes "--top:5", and "true" or "false" as a word after a flag.
std::vector<std::string> in_standard_form(std::vector<std::string> words, const Invocation& invocation) {
  for (size_t at = 0; at < words.size() && words[at] != "--"; ++at) {
    for (const Option& option : invocation.options()) {
      if (words[at].starts_with(option.name + ':')) words[at][option.name.size()] = '=';
      if (words[at] == option.name + '=')
        throw UsageError(fmt::format("{} needs a value after its =", option.name));
      if (words[at] != option.name || at + 1 == words.size()) continue;
      if (!option.is_flag()) {
        ++at;
      } else if (equals_ignoring_case(words[at + 1], "true") ||
                 equals_ignoring_case(words[at + 1], "false")) {
        words[at] += '=' + words[at + 1];
        words.erase(words.begin() + static_cast<std::ptrdiff_t>(at) + 1);
      }
      break;
    }
  }
  return words;
}

// CLI11 divides the words. The options themselves check their values, so that all messages are alike.
class Parser {
 public:
  explicit Parser(Invocation& invocation) : invocation_(invocation) {
    app_.allow_extras()->allow_windows_style_options(false);
    app_.set_help_flag();
    app_.add_flag("-h,-?,--help");
    for (const std::string_view operand : invocation.definition().operands)
      app_.add_option(std::string(operand));
    for (const Option& option : invocation.options()) {
      CLI::Option* const added = option.is_flag() ? app_.add_flag(option.name) : app_.add_option(option.name);
      added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
  }

  Action parse(const std::vector<std::string>& words) {
    try {
      app_.parse(std::vector<std::string>(words.rbegin(), words.rend()));
    } catch (const CLI::ParseError& error) {
      const bool lacks_value = app_.get_option_no_throw(words.back()) != nullptr;
      throw UsageError(lacks_value ? fmt::format("{} needs a value", words.back()) : error.what());
    }
    if (app_.count("--help") > 0) return Action::show_help;
    refuse_leftovers(app_.remaining(), invocation_);
    set_options();
    set_operands();
    return Action::run;
  }

 private:
  void set_options() {
    for (const Option& option : invocation_.options()) {
      const std::vector<std::string>& values = app_.get_option(option.name)->results();
      if (option.is_required && values.empty())
        throw UsageError(fmt::format("{} is required: {}", option.name, invocation_.usage()));
      for (const std::string& value : values) option.set(value);
    }
    const Window& window = invocation_.settings().window;
    if (window.from_ms > window.to_ms) {
      throw UsageError(
          fmt::format("--from ({} ms) must not be after --to ({} ms)", window.from_ms, window.to_ms));
    }
  }

  void set_operands() {
    for (const std::string_view operand : invocation_.definition().operands) {
      const std::vector<std::string>& values = app_.get_option(std::string(operand))->results();
      if (values.empty()) throw UsageError(fmt::format("{} is missing: {}", operand, invocation_.usage()));
      invocation_.settings().operands.push_back(values.front());
    }
    invocation_.command().check();
  }

  Invocation& invocation_;
  CLI::App app_;
};

}  // namespace

Request parse_arguments(const std::vector<std::string>& arguments) {
  if (arguments.empty()) throw UsageError("a command is missing, as in: pvanalyze summary trace.nettrace");
  const std::string& first = arguments.front();
  if (first == "--version") return {Action::show_version};
  if (asks_for_help(first) || first == "help")
    return {Action::show_help, arguments.size() > 1 ? require_command(arguments[1]) : nullptr};

  std::unique_ptr<Invocation> invocation = require_command(first);
  const Action action =
      Parser(*invocation).parse(in_standard_form({arguments.begin() + 1, arguments.end()}, *invocation));
  return {action, std::move(invocation)};
}

std::string help_command_for(const std::vector<std::string>& arguments) {
  const bool names_command = !arguments.empty() && find_command(arguments.front()) != nullptr;
  return names_command ? fmt::format("pvanalyze {} --help", arguments.front()) : "pvanalyze --help";
}

}  // namespace pvanalyze::cli
