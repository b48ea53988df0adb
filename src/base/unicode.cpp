#include "pvanalyze/base/unicode.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <numeric>

namespace pvanalyze {
namespace {

bool is_surrogate(char32_t code) {
  return code >= 0xD800 && code <= 0xDFFF;
}

bool is_continuation(char byte) {
  return (static_cast<uint8_t>(byte) & 0xC0) == 0x80;
}

// How many UTF-16 units a UTF-8 byte stands for: its lead byte counts for the whole code point.
size_t units_of(char byte) {
  if (is_continuation(byte)) return 0;
  return static_cast<uint8_t>(byte) >= 0xF0 ? 2 : 1;
}

// Copies the low byte of each unit, and tells whether that was right because all are ASCII, as in most text.
// A trace holds megabytes of names, so it works in blocks that compilers turn into vector instructions.
bool narrow_ascii(Bytes units, std::span<char> letters) {
  constexpr size_t block_size = 8;
  if (letters.size() < block_size) {
    unsigned all_bits = 0;
    for (size_t at = 0; at < letters.size(); ++at) {
      all_bits |= units[2 * at] | unsigned{units[2 * at + 1]} << 8;
      letters[at] = static_cast<char>(units[2 * at]);
    }
    return all_bits < 0x80;
  }
  std::array<uint16_t, block_size> seen{};
  for (size_t next = 0; next < letters.size(); next += block_size) {
    const size_t at = std::min(next, letters.size() - block_size);  // The last block overlaps the one before.
    std::array<uint16_t, block_size> wide{};
    std::array<char, block_size> narrow{};
    std::memcpy(wide.data(), &units[2 * at], sizeof wide);
    for (size_t i = 0; i < block_size; ++i) {
      seen[i] |= wide[i];
      narrow[i] = static_cast<char>(wide[i]);
    }
    std::memcpy(&letters[at], narrow.data(), sizeof narrow);
  }
  return std::accumulate(seen.begin(), seen.end(), 0U, std::bit_or()) < 0x80;
}

}  // namespace

void append_code_point(std::string& out, char32_t code_point) {
  if (code_point < 0x80) {
    out += static_cast<char>(code_point);
    return;
  }
  constexpr std::array<char32_t, 4> lead_bits = {0, 0xC0, 0xE0, 0xF0};
  unsigned following = 1U + (code_point >= 0x800 ? 1U : 0U) + (code_point >= 0x10000 ? 1U : 0U);
  out += static_cast<char>(lead_bits[following] | (code_point >> (6 * following)));
  while (following-- > 0) out += static_cast<char>(0x80 | ((code_point >> (6 * following)) & 0x3F));
}

char32_t take_code_point(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xC2 || lead > 0xF4) return replacement_character;

  const unsigned following = 1U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  char32_t code = lead & (0x3FU >> following);
  for (unsigned i = 0; i < following; ++i) {
    if (text.empty() || !is_continuation(text.front())) return replacement_character;
    code = code << 6 | (static_cast<uint8_t>(text.front()) & 0x3FU);
    text.remove_prefix(1);
  }
  constexpr std::array<char32_t, 4> smallest = {0, 0x80, 0x800, 0x10000};
  return code < smallest[following] || code > 0x10FFFF || is_surrogate(code) ? replacement_character : code;
}

void append_utf16(std::string& out, Bytes units) {
  const size_t start = out.size();
  out.resize(start + units.size() / 2);
  if (narrow_ascii(units, std::span(out).subspan(start))) return;

  out.resize(start);
  ByteReader reader(units);
  while (reader.remaining() >= 2) {
    char32_t code = reader.u16();

    if (is_surrogate(code)) {
      const char32_t low = ByteReader(reader.rest()).u16();
      const bool paired = code < 0xDC00 && low >= 0xDC00 && low <= 0xDFFF;
      if (paired) reader.skip(2);
      code = paired ? 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00) : replacement_character;
    }
    append_code_point(out, code);
  }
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
    if (!is_continuation(text[at - 1])) start = at - 1;
  }
  return text.substr(start);
}

}  // namespace pvanalyze
