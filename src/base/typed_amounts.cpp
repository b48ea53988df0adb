#include "pvanalyze/base/typed_amounts.h"

#include <fmt/format.h>

#include <array>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/option_values.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze {

bool is_bare_number(std::string_view text) {
  return take_number(text) && trim(text).empty();
}

double parse_time_with_unit_ms(std::string_view option, std::string_view text) {
  double time_ms = 0;
  try {
    time_ms = parse_time_ms(option, text);
  } catch (const UsageError&) {
    throw UsageError(
        fmt::format("{} takes a time such as 200ms, 30s, 5m or 00:00:30, not '{}'", option, text));
  }
  if (is_bare_number(text) && time_ms > 0)
    throw UsageError(
        fmt::format("{0} needs a unit: {1}s is in seconds, and {1}ms in milliseconds", option, text));
  return time_ms;
}

std::optional<double> size_in_bytes(std::string_view text) {
  constexpr auto units = std::to_array<std::pair<std::string_view, double>>(
      {{"B", 1}, {"KB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}});
  const std::optional<double> number = take_number(text);
  for (const auto& [unit, bytes] : units) {
    if (number && equals_ignoring_case(trim(text), unit)) return *number * bytes;
  }
  return std::nullopt;
}

}  // namespace pvanalyze
