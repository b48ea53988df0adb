#include "pvanalyze/base/option_values.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze {
namespace {

[[noreturn]] void refuse_value(std::string_view option, std::string_view takes, std::string_view text) {
  throw UsageError(fmt::format("{} takes {}, not '{}'", option, takes, text));
}

// dotnet-trace's [days:]hours:minutes:seconds.
std::optional<double> clock_time_ms(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() != 3 && parts.size() != 4) return std::nullopt;
  constexpr std::array<double, 4> unit_ms = {86'400'000, 3'600'000, 60'000, 1000};
  double sum = 0;
  for (size_t index = 0; index < parts.size(); ++index) {
    std::string_view rest = parts[index];
    const std::optional<double> number = take_number(rest);
    if (!number || !rest.empty()) return std::nullopt;
    sum += *number * unit_ms.at(unit_ms.size() - parts.size() + index);
  }
  return sum;
}

std::optional<double> time_with_unit_ms(std::string_view text) {
  const std::optional<double> number = take_number(text);
  if (!number) return std::nullopt;
  const std::string_view given = trim(text);
  if (equals_ignoring_case(given, "us")) return *number / 1000;
  constexpr auto units = std::to_array<std::pair<std::string_view, double>>(
      {{"", 1}, {"ms", 1}, {"s", 1000}, {"m", 60'000}, {"min", 60'000}, {"h", 3'600'000}});
  for (const auto& [unit, unit_ms] : units) {
    if (equals_ignoring_case(given, unit)) return *number * unit_ms;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> take_number(std::string_view& text) {
  if (text.empty() || text.find_first_of("0123456789.") != 0) return std::nullopt;
  // The program never sets a locale, so the decimal mark is always a point.
  const std::string digits(text.substr(0, text.find_first_not_of("0123456789.eE+-")));
  char* end = nullptr;
  const double number = std::strtod(digits.c_str(), &end);
  if (end == digits.c_str() || !std::isfinite(number)) return std::nullopt;
  text.remove_prefix(static_cast<size_t>(end - digits.c_str()));
  return number;
}

uint64_t parse_count(std::string_view option, std::string_view text) {
  uint64_t count = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, count);
  if (result.ec != std::errc() || result.ptr != end)
    refuse_value(option, "a whole number of 0 or more", text);
  return count;
}

double parse_time_ms(std::string_view option, std::string_view text) {
  const bool is_clock_time = text.find(':') != std::string_view::npos;
  const std::optional<double> ms = is_clock_time ? clock_time_ms(text) : time_with_unit_ms(text);
  if (!ms || !std::isfinite(*ms))
    refuse_value(option, "a time of 0 or more, in milliseconds or as in 1.5s, 200ms, 5m or 00:00:30", text);
  return *ms;
}

size_t parse_choice(std::string_view option, std::string_view text, const std::vector<std::string>& choices) {
  for (size_t index = 0; index < choices.size(); ++index) {
    if (equals_ignoring_case(choices[index], text)) return index;
  }
  refuse_value(option, fmt::format("one of {}", fmt::join(choices, ", ")), text);
}

}  // namespace pvanalyze
