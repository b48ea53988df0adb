#include "pvanalyze/report/html/long_times.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "pvanalyze/base/numbers.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze {
namespace {

// Keep it in step with durationText in assets/common.js.
std::string long_time_text(double time_ms) {
  if (time_ms < 59'950) return fixed(time_ms / 1000, 1, " s");
  const int64_t seconds = round_to_integer(time_ms / 1000);
  if (seconds < 3600) return fmt::format("{} min {} s", seconds / 60, seconds % 60);
  const int64_t minutes = round_to_integer(time_ms / 60'000);
  return fmt::format("{} h {} min", minutes / 60, minutes % 60);
}

std::string with_unit_readable(std::string_view text, std::string_view unit, double ms_per_unit,
                               double least_ms) {
  constexpr std::string_view word_ends = " ,.;:)";
  std::string result;
  for (size_t at = text.find(unit); at != std::string_view::npos; at = text.find(unit)) {
    result += text.substr(0, at);
    text.remove_prefix(at + unit.size());
    const size_t number_at = result.find_last_not_of("0123456789.,") + 1;  // npos becomes 0
    std::string digits = result.substr(number_at);
    std::erase(digits, ',');
    const double time_ms = ms_per_unit * std::strtod(digits.c_str(), nullptr);
    const bool stands_alone =
        (number_at == 0 || result[number_at - 1] == ' ' || result[number_at - 1] == '(') &&
        (text.empty() || word_ends.find(text.front()) != std::string_view::npos);
    const bool is_quoted = std::count(result.begin(), result.end(), '"') % 2 == 1;
    if (time_ms >= least_ms && stands_alone && !is_quoted) {
      result.resize(number_at);
      result += long_time_text(time_ms);
    } else {
      result += unit;
    }
  }
  return result += text;
}

}  // namespace

std::string with_long_times_readable(std::string_view text) {
  return with_unit_readable(with_unit_readable(text, " s", 1000, 60'000), " ms", 1, 10'000);
}

}  // namespace pvanalyze
