// ICU's macros do the decoding and encoding. They are all in its headers, so none of its code is linked.
#include "pvanalyze/base/unicode.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace pvanalyze {
namespace {

// A payload's units are not aligned.
struct UnalignedUnits {
  Bytes bytes;

  char16_t operator[](size_t index) const {
    char16_t unit = 0;
    std::memcpy(&unit, &bytes[index * sizeof unit], sizeof unit);
    return unit;
  }
};

// How many UTF-16 units a UTF-8 byte stands for: its lead byte counts for the whole code point.
size_t units_of(char byte) {
  if (U8_IS_TRAIL(byte)) return 0;
  return U8_COUNT_TRAIL_BYTES_UNSAFE(byte) == 3 ? 2 : 1;
}

}  // namespace

void append_code_point(std::string& out, char32_t code_point) {
  std::array<uint8_t, U8_MAX_LENGTH> bytes{};
  size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, code_point);
  out += as_chars(Bytes(bytes).first(size));
}

char32_t take_code_point(std::string_view& text) {
  size_t size = 0;
  UChar32 code_point = 0;
  U8_NEXT_OR_FFFD(as_bytes(text), size, text.size(), code_point);
  text.remove_prefix(size);
  return static_cast<char32_t>(code_point);
}

void append_utf16(std::string& out, Bytes units) {
  constexpr size_t most_bytes_of_a_unit = 3;
  const size_t count = units.size() / sizeof(char16_t);
  size_t size = out.size();
  out.resize(size + most_bytes_of_a_unit * count);
  auto* const bytes = reinterpret_cast<uint8_t*>(out.data());
  for (size_t at = 0; at < count;) {
    UChar32 code_point = 0;
    U16_NEXT_OR_FFFD(UnalignedUnits{units}, at, count, code_point);
    U8_APPEND_UNSAFE(bytes, size, code_point);
  }
  out.resize(size);
}

void append_utf8(std::string& out, Bytes bytes) {
  for (std::string_view text = as_chars(bytes); !text.empty();) append_code_point(out, take_code_point(text));
}

std::string from_utf16(Bytes units) {
  std::string text;
  append_utf16(text, units);
  return text;
}

std::string from_utf8(Bytes bytes) {
  std::string text;
  append_utf8(text, bytes);
  return text;
}

size_t utf16_length(std::string_view text) {
  size_t length = 0;
  for (const char byte : text) length += units_of(byte);
  return length;
}

std::string_view first_units(std::string_view text, size_t units) {
  if (text.size() <= units) return text;
  size_t end = 0;
  for (; end < text.size() && units_of(text[end]) <= units; ++end) units -= units_of(text[end]);
  return text.substr(0, end);
}

std::string_view last_units(std::string_view text, size_t units) {
  size_t start = text.size();
  for (size_t at = start; at > 0 && units_of(text[at - 1]) <= units; --at) {
    units -= units_of(text[at - 1]);
    if (!U8_IS_TRAIL(text[at - 1])) start = at - 1;
  }
  return text.substr(start);
}

}  // namespace pvanalyze
