// Numbers as text for people. Nothing here depends on the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pvanalyze {

enum class Unit : uint8_t { milliseconds, bytes, count };

std::string_view name_of(Unit unit);

inline constexpr std::string_view not_available = "n/a";
inline constexpr double bytes_per_mb = 1e6;

inline std::optional<double> to_mb(std::optional<double> bytes) {
  return bytes ? std::optional(*bytes / bytes_per_mb) : std::nullopt;
}

// "1,234,567"
std::string grouped(uint64_t count);

// "3 GCs" and "1 GC". The plural is the noun with an "s".
std::string counted(uint64_t count, std::string_view noun);

// "12.5 ms", or "n/a".
std::string fixed(std::optional<double> value, int decimals, std::string_view suffix = {});

// "1.50 MB", where a MB is 1,000,000 bytes.
std::string decimal_size(double bytes);

// "12.5 ms", "1.50 MB" or "1,234".
std::string amount_text(std::optional<double> amount, Unit unit);

// A bar of up to `width` cells, in eighths of a cell. Any share above zero shows.
std::string bar(double share, size_t width);

}  // namespace pvanalyze
