// Payload values as text.
#pragma once

#include <optional>
#include <string>

#include "pvanalyze/base/calendar.h"
#include "pvanalyze/trace/payload.h"

namespace pvanalyze {

enum class ValueStyle : uint8_t {
  // As .NET prints them, which the original's `message` is made of: decimal pointers, local dates, and only
  // the type of an array.
  dotnet,
  // Nothing lost: hexadecimal pointers, dates in ISO 8601 UTC, and an array's elements.
  whole,
};

void append_value(std::string& out, const Value& value, ValueStyle style);
std::string value_text(const Value& value, ValueStyle style);

double real_of(const Value& value);

// Either 8 bytes of file time, or eight 16-bit calendar fields as in a trace's header.
std::optional<WallTime> date_of(Bytes bytes);

std::string hex_of(Bytes bytes);

}  // namespace pvanalyze
