#include "pvanalyze/base/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pvanalyze/base/numbers.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {

std::string_view name_of(Unit unit) {
  switch (unit) {
    case Unit::milliseconds: return "ms";
    case Unit::bytes: return "bytes";
    default: return "count";
  }
}

std::string grouped(uint64_t count) {
  std::string text = std::to_string(count);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string fixed(std::optional<double> value, int decimals, std::string_view suffix) {
  return value ? fmt::format("{:.{}f}{}", *value, decimals, suffix) : std::string(not_available);
}

std::string decimal_size(double bytes) {
  std::string_view unit;
  for (const std::string_view larger : {"KB", "MB", "GB"}) {
    if (bytes < 1000) break;
    bytes /= 1000;
    unit = larger;
  }
  return unit.empty() ? fmt::format("{:.0f} B", bytes) : fmt::format("{:.2f} {}", bytes, unit);
}

std::string amount_text(std::optional<double> amount, Unit unit) {
  if (!amount) return std::string(not_available);
  if (unit == Unit::milliseconds) return fixed(amount, 1, " ms");
  if (unit == Unit::bytes) return decimal_size(*amount);
  const bool is_whole = *amount >= 0 && round_to(*amount, 0) == *amount;
  return is_whole ? grouped(static_cast<uint64_t>(to_integer(*amount))) : fixed(amount, 1);
}

std::string bar(double share, size_t width) {
  constexpr char32_t full_block = 0x2588;  // The narrower blocks follow it, each an eighth less.
  const auto most = static_cast<int64_t>(8 * width);
  int64_t eighths =
      std::clamp<int64_t>(round_to_integer(share * static_cast<double>(most)), share > 0 ? 1 : 0, most);
  std::string text;
  for (; eighths > 0; eighths -= 8) {
    append_code_point(text, full_block + static_cast<char32_t>(8 - std::min<int64_t>(eighths, 8)));
  }
  return text;
}

}  // namespace pvanalyze
