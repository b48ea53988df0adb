#include "fields.h"

#include <algorithm>

#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/libraries/named_values.h"

namespace pvanalyze::gcinfo {
namespace {

// Nothing for a negative number, whichever sign it has.
std::string without_grouping(std::string_view text, std::string_view decimal_mark) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  if (text.empty() || !is_digit(text.front()) || !is_digit(text.back())) return {};
  std::string plain;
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
  constexpr double largest = 1e15;
  std::string plain(trim(text(name)));
  if (decimal_mark.empty()) {
    std::replace(plain.begin(), plain.end(), ',', '.');
  } else {
    plain = without_grouping(plain, decimal_mark);
  }
  const std::optional<double> value = libraries::parse_real(plain);
  return value >= 0.0 && value <= largest ? value : std::nullopt;
}

std::optional<uint32_t> Fields::count(const std::string& name) const {
  const std::optional<double> value = number(name);
  if (!value || *value > UINT32_MAX) return std::nullopt;
  return static_cast<uint32_t>(*value);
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

clr::GcPerHeapHistory::Generation Fields::generation() const {
  clr::GcPerHeapHistory::Generation record{};
  auto fill = [this](const char* name, uint64_t& bytes) {
    bytes = static_cast<uint64_t>(number(name).value_or(0));
  };
  record.fields(fill);  // The tools have kept the names of the event's fields.
  return record;
}

}  // namespace pvanalyze::gcinfo
