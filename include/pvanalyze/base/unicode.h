// Turns the text of a trace into valid UTF-8. Whatever is not valid becomes U+FFFD.
#pragma once

#include <string>
#include <string_view>

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze {

inline constexpr char32_t replacement_character = 0xFFFD;

void append_code_point(std::string& out, char32_t code_point);

// Removes the first code point from `text`, which must not be empty, and returns it.
char32_t take_code_point(std::string_view& text);

void append_utf16(std::string& out, Bytes units);
void append_utf8(std::string& out, Bytes bytes);
std::string from_utf16(Bytes units);
std::string from_utf8(Bytes bytes);

// The length as .NET counts it, in UTF-16 code units. The original's columns and limits use it.
size_t utf16_length(std::string_view text);

// The longest start, or end, of `text` that has at most `units` UTF-16 code units.
std::string_view first_units(std::string_view text, size_t units);
std::string_view last_units(std::string_view text, size_t units);

}  // namespace pvanalyze
