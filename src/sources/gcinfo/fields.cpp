#include "fields.h"

#include <algorithm>

#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/libraries/named_values.h"

namespace pvanalyze::gcinfo {
namespace {

std::string without_grouping(std::string_view text, std::string_view decimal_mark) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  if (text.empty() || !is_digit(text.back())) return {};
  std::string plain = is_digit(text.front()) ? "" : "-";  // Cultures have several minus signs.
  for (; !text.empty(); text.remove_prefix(1)) {
    if (text.starts_with(decimal_mark)) plain += '.';
    if (is_digit(text.front())) plain += text.front();
  }
  return plain;
}

// The tools spell the runtime's values as we do.
template <class Enum>
Enum value_named(std::string_view enumeration, std::string_view name) {
  constexpr uint32_t most_values = 32;
  for (uint32_t value = 0; value < most_values; ++value) {
    if (clr::enum_name(enumeration, value) == name) return static_cast<Enum>(value);
  }
  return Enum::unknown;
}

}  // namespace

std::optional<double> Fields::number(const std::string& name) const {
  const std::optional<double> value = signed_number(name);
  return value >= 0.0 ? value : std::nullopt;
}

std::optional<double> Fields::signed_number(const std::string& name) const {
  constexpr double largest = 1e15;
  std::string plain(trim(text(name)));
  if (decimal_mark.empty()) {
    std::replace(plain.begin(), plain.end(), ',', '.');
  } else {
    plain = without_grouping(plain, decimal_mark);
  }
  const std::optional<double> value = libraries::parse_real(plain);
  return value >= -largest && value <= largest ? value : std::nullopt;
}

std::optional<uint32_t> Fields::count(const std::string& name) const {
  const std::optional<double> value = number(name);
  if (!value || *value > UINT32_MAX) return std::nullopt;
  return static_cast<uint32_t>(*value);
}

double Fields::size(const std::string& name, size_t& unreadable) const {
  const std::optional<double> bytes = number(name);
  if (!bytes && !text(name).empty()) ++unreadable;
  return bytes.value_or(0);
}

std::optional<finished::Gc> Fields::gc(const std::string& number_name,
                                       const std::string& generation_name) const {
  const std::optional<uint32_t> gc_number = count(number_name);
  const std::optional<uint32_t> condemned = count(generation_name);
  if (!gc_number || !condemned || *condemned > 2) return std::nullopt;
  finished::Gc result;
  result.number = *gc_number;
  result.generation = *condemned;
  result.type = value_named<clr::GcType>("GCType", trim(text("Type")));
  result.reason = value_named<clr::GcReason>("GCReason", trim(text("Reason")));
  result.pause_ms = number("PauseDurationMSec");
  return result;
}

clr::GcPerHeapHistory::Generation Fields::generation(size_t& unreadable) const {
  clr::GcPerHeapHistory::Generation record{};
  auto fill = [&](const char* name, uint64_t& bytes) {
    bytes = static_cast<uint64_t>(size(name, unreadable));
  };
  record.fields(fill);  // The tools have kept the names of the event's fields.
  return record;
}

}  // namespace pvanalyze::gcinfo
