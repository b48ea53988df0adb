#include "pvanalyze/record/eventpipe/providers.h"

#include <fmt/format.h>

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

Provider parse_provider(std::string_view text) {
  const std::string_view whole = text;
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

}  // namespace

void add_provider(std::vector<Provider>& providers, const Provider& added) {
  const auto known = std::find_if(providers.begin(), providers.end(), [&added](const Provider& provider) {
    return equals_ignoring_case(provider.name, added.name);
  });
  if (known == providers.end()) return providers.push_back(added);
  known->keywords |= added.keywords;
  known->level = std::max(known->level, added.level);
  if (added.arguments.empty() || known->arguments.ends_with(added.arguments)) return;
  // Of two values for one key, the runtime takes the later.
  known->arguments += (known->arguments.empty() ? "" : ";") + added.arguments;
}

void add_providers(std::vector<Provider>& providers, std::string_view list) {
  while (!list.empty()) {
    const std::string_view text = take_until(list, ',');
    if (!text.empty()) add_provider(providers, parse_provider(text));
  }
}

}  // namespace pvanalyze::record
