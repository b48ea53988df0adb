#include "pvanalyze/report/sparkline.h"

#include <algorithm>
#include <cstdint>

#include "pvanalyze/base/numbers.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {

std::string sparkline(const std::vector<std::optional<double>>& values) {
  constexpr char32_t lowest_bar = U'\u2581';
  constexpr int64_t highest_level = 7;
  double low = 0;
  double high = 0;
  for (const std::optional<double>& value : values) {
    low = std::min(low, value.value_or(0));
    high = std::max(high, value.value_or(0));
  }
  std::string text;
  for (const std::optional<double>& value : values) {
    const double percent = percent_of(value.value_or(0) - low, high - low);
    const int64_t level =
        std::clamp<int64_t>(round_to_integer(highest_level * percent / 100), 0, highest_level);
    append_code_point(text, value ? lowest_bar + static_cast<char32_t>(level) : U' ');
  }
  return text;
}

}  // namespace pvanalyze
