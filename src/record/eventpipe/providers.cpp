#include "pvanalyze/record/eventpipe/providers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze::record {
namespace {

// Removes the text up to the first `separator` outside double quotes, and that too.
std::string_view take_until(std::string_view& text, char separator) {
  size_t end = 0;
  for (bool is_quoted = false; end < text.size() && (is_quoted || text[end] != separator); ++end)
    is_quoted = is_quoted != (text[end] == '"');
  const std::string_view part = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return trim(part);
}

uint64_t parse_keywords(std::string_view text, std::string_view provider) {
  if (text.empty() || text == "*") return Provider().keywords;
  const std::string_view digits = text.substr(text.starts_with("0x") || text.starts_with("0X") ? 2 : 0);
  uint64_t keywords = 0;
  const char* const end = digits.data() + digits.size();
  const std::from_chars_result result = std::from_chars(digits.data(), end, keywords, 16);
  if (result.ec == std::errc() && result.ptr == end) return keywords;
  throw UsageError(fmt::format("--providers takes keywords of up to 16 hexadecimal digits, not '{}' for {}",
                               text, provider));
}

uint32_t parse_level(std::string_view text, std::string_view provider) {
  if (text.empty()) return Provider().level;
  constexpr std::array<std::string_view, 6> names = {"LogAlways", "Critical",      "Error",
                                                     "Warning",   "Informational", "Verbose"};
  for (uint32_t level = 0; level < names.size(); ++level) {
    if (text == std::to_string(level) || equals_ignoring_case(text, names[level])) return level;
  }
  throw UsageError(
      fmt::format("--providers takes a level from 0 to 5, or its name, not '{}' for {}", text, provider));
}

// DiagnosticSource takes a list of lines, which is typed with \n.
std::string with_line_breaks(std::string_view typed) {
  std::string text;
  for (const char letter : typed) {
    if (text.ends_with('\\') && (letter == 'n' || letter == 'r' || letter == '"')) {
      text.back() = std::string_view("\n\r\"")[std::string_view("nr\"").find(letter)];
    } else {
      text += letter;
    }
  }
  return text;
}

// The runtime would take "A;B" for one provider that does not exist, and record nothing.
void refuse_semicolon_as_separator(std::string_view provider) {
  std::string_view rest = provider;
  const bool has_arguments = take_until(rest, ';').find('=') != std::string_view::npos;
  while (!rest.empty()) {
    const std::string_view part = take_until(rest, ';');
    const size_t sign = part.find_first_of(":=");
    if (has_arguments && (part.empty() || (sign != std::string_view::npos && part[sign] == '='))) continue;
    throw UsageError(fmt::format("--providers joins providers with commas, and '{}' has a semicolon{}",
                                 provider,
                                 has_arguments ? "; a value that holds one goes in double quotes" : ""));
  }
}

Provider parse_provider(std::string_view text) {
  const std::string_view whole = text;
  refuse_semicolon_as_separator(whole);
  Provider provider{std::string(take_until(text, ':'))};
  if (provider.name.empty())
    throw UsageError(fmt::format("--providers lacks a provider's name in '{}'", whole));
  provider.keywords = parse_keywords(take_until(text, ':'), provider.name);
  provider.level = parse_level(take_until(text, ':'), provider.name);
  provider.arguments = with_line_breaks(text);
  if (std::count(text.begin(), text.end(), '"') % 2 != 0)
    throw UsageError(fmt::format("--providers has an unclosed quote in the arguments of {}", provider.name));
  return provider;
}

std::string_view without_quotes(std::string_view value) {
  return value.size() >= 2 && value.starts_with('"') && value.ends_with('"')
             ? value.substr(1, value.size() - 2)
             : value;
}

// Of two values for one key the runtime takes the later. But some values are lists, and those are joined.
std::string joined_argument(std::string_view earlier, std::string_view later) {
  constexpr char separator = '\n';
  for (const std::string_view key : {"FilterAndPayloadSpecs=", "Metrics="}) {
    if (!earlier.starts_with(key) || earlier == later) continue;
    std::vector<std::string_view> items = split(without_quotes(earlier.substr(key.size())), separator);
    for (const std::string_view item : split(without_quotes(later.substr(key.size())), separator)) {
      if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
    }
    return fmt::format("{}\"{}\"", key, fmt::join(items, "\n"));
  }
  return std::string(later);
}

std::string joined_arguments(std::string_view earlier, std::string_view later) {
  std::vector<std::string> arguments;
  while (!earlier.empty()) arguments.emplace_back(take_until(earlier, ';'));
  while (!later.empty()) {
    const std::string_view added = take_until(later, ';');
    const std::string key = std::string(added.substr(0, added.find('='))) + '=';
    const auto known = std::find_if(arguments.begin(), arguments.end(), [&key](const std::string& argument) {
      return argument.starts_with(key);
    });
    if (known == arguments.end()) {
      arguments.emplace_back(added);
    } else {
      *known = joined_argument(*known, added);
    }
  }
  return fmt::format("{}", fmt::join(arguments, ";"));
}

}  // namespace

void add_provider(std::vector<Provider>& providers, const Provider& added) {
  const auto known = std::find_if(providers.begin(), providers.end(), [&added](const Provider& provider) {
    return equals_ignoring_case(provider.name, added.name);
  });
  if (known == providers.end()) return providers.push_back(added);
  known->keywords |= added.keywords;
  known->level = std::max(known->level, added.level);
  known->arguments = joined_arguments(known->arguments, added.arguments);
}

void add_providers(std::vector<Provider>& providers, std::string_view list) {
  while (!list.empty()) {
    const std::string_view text = take_until(list, ',');
    if (!text.empty()) add_provider(providers, parse_provider(text));
  }
}

}  // namespace pvanalyze::record
