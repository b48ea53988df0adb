// CLI11 divides the words, and reports each option as it meets it. The options check their own values, so
// that all messages are alike.
#include "command_parser.h"

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "option_aliases.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze::cli {
namespace {

[[noreturn]] void refuse_missing_value(std::string_view word) {
  const bool has_sign = word.ends_with('=') || word.ends_with(':');
  if (has_sign) word.remove_suffix(1);
  throw UsageError(fmt::format("{} needs a value{}", word, has_sign ? " after its =" : ""));
}

bool is_name_of(const Option& option, std::string_view word) {
  const std::vector<std::string> names = names_of(option);
  return std::find(names.begin(), names.end(), word) != names.end();
}

class CommandParser {
 public:
  CommandParser(Invocation& invocation, const std::vector<std::string>& words)
      : invocation_(invocation), words_(words), unread_(words.rbegin(), words.rend()) {
    app_.allow_extras()->allow_windows_style_options(false);
    app_.set_help_flag();
    app_.add_flag("-h,-?,--help");
    for (const std::string_view operand : invocation.definition().operands)
      app_.add_option(std::string(operand));
    for (const Option& option : invocation.options()) declare(option);
  }

  Action parse() {
    try {
      app_.parse(unread_);
    } catch (const CLI::ArgumentMismatch&) {
      take_unknown_words();
      refuse_missing_value(words_.back());  // Options take one value, so only the last word can lack one.
    } catch (const CLI::ParseError& error) {
      throw UsageError(error.what());
    }
    take_unknown_words();
    if (app_.count("--help") > 0) return Action::show_help;
    take_program();
    const std::optional<std::string> optional_operand = take_optional_operand();
    refuse_leftovers();
    set_options();
    set_operands();
    if (optional_operand) invocation_.settings().operands.push_back(*optional_operand);
    invocation_.command().check();
    return Action::run;
  }

 private:
  void declare(const Option& option) {
    const std::string names = fmt::format("{}", fmt::join(names_of(option), ","));
    CLI::Option* const added = option.is_flag() ? app_.add_flag(names) : app_.add_option(names);
    added->trigger_on_parse()->each(
        [this, &option](const std::string& value) { take_option(option, value); });
  }

  // CLI11 has just taken the option's words from `unread_`.
  void take_option(const Option& option, std::string value) {
    take_unknown_words();
    const size_t last = words_.size() - unread_.size() - 1;
    // After "--top=" CLI11 takes the next word, which would hide an empty shell variable.
    const std::string& name_word = words_[!option.is_flag() && words_[last] == value ? last - 1 : last];
    const size_t sign = name_word.find_first_of("=:");
    if (sign != std::string::npos && is_name_of(option, name_word.substr(0, sign))) {
      if (sign + 1 == name_word.size()) refuse_missing_value(name_word);
      value = name_word.substr(sign + 1);  // Of "-o=FILE", CLI11 keeps the sign in the value.
    }
    // .NET's command-line parser takes "true" or "false" as a word after a flag, so scripts may have them.
    if (option.is_flag() && name_word == option.name && !unread_.empty() &&
        (equals_ignoring_case(unread_.back(), "true") || equals_ignoring_case(unread_.back(), "false"))) {
      value = unread_.back();
      unread_.pop_back();
    }
    values_[&option].push_back(std::move(value));
  }

  // Goes through the words that CLI11 has newly set aside. Those like "--top:5" are options, as they are
  // to .NET's command-line parser, and the rest are leftovers.
  void take_unknown_words() {
    const std::vector<Option>& options = invocation_.options();
    const std::vector<std::string> unknown = app_.remaining();
    for (; unknown_words_taken_ < unknown.size(); ++unknown_words_taken_) {
      const std::string& word = unknown[unknown_words_taken_];
      is_past_options_ = is_past_options_ || word == "--";
      const size_t colon = word.find(':');
      const auto option = std::find_if(options.begin(), options.end(), [&](const Option& one) {
        return colon != std::string::npos && is_name_of(one, word.substr(0, colon));
      });
      if (is_past_options_ || option == options.end()) {
        leftovers_.push_back(word);
        continue;
      }
      if (colon + 1 == word.size()) refuse_missing_value(word);
      values_[&*option].push_back(word.substr(colon + 1));
    }
  }

  void take_program() {
    const auto mark = std::find(leftovers_.begin(), leftovers_.end(), "--");
    if (invocation_.program() == nullptr || mark == leftovers_.end()) return;
    invocation_.program()->assign(mark + 1, leftovers_.end());
    leftovers_.erase(mark, leftovers_.end());
  }

  // CLI11 is not told of it, as it would take the program's name for it.
  std::optional<std::string> take_optional_operand() {
    const auto is_operand = [](const std::string& word) { return word == "-" || !word.starts_with('-'); };
    const auto found = std::find_if(leftovers_.begin(), leftovers_.end(), is_operand);
    if (invocation_.definition().optional_operand.empty() || found == leftovers_.end()) return std::nullopt;
    std::string operand = std::move(*found);
    leftovers_.erase(found);
    return operand;
  }

  void refuse_leftovers() const {
    std::vector<std::string> known = names_of(invocation_.options());
    std::erase_if(known, [](const std::string& name) { return !name.starts_with("--"); });
    for (const std::string& word : leftovers_) {
      if (!word.starts_with('-') || word == "-" || word == "--") continue;
      const std::string name = word.substr(0, word.find('='));
      throw UsageError(fmt::format("{} has no option '{}'{}", invocation_.definition().name, name,
                                   suggestion(name, known)));
    }
    for (const std::string& word : leftovers_) {
      if (word != "--")
        throw UsageError(fmt::format("'{}' is one argument too many for: {}", word, invocation_.usage()));
    }
  }

  void set_options() {
    for (const Option& option : invocation_.options()) {
      const std::vector<std::string>& values = values_[&option];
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
  }

  Invocation& invocation_;
  const std::vector<std::string>& words_;
  std::vector<std::string> unread_;  // last word first, as CLI11 wants them
  CLI::App app_;
  std::map<const Option*, std::vector<std::string>> values_;
  std::vector<std::string> leftovers_;
  size_t unknown_words_taken_ = 0;
  bool is_past_options_ = false;
};

}  // namespace

Action parse_command(Invocation& invocation, const std::vector<std::string>& words) {
  return CommandParser(invocation, words).parse();
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& known) {
  const std::string_view closest = closest_match(typed, known);
  return closest.empty() ? "" : fmt::format("; did you mean '{}'?", closest);
}

}  // namespace pvanalyze::cli
