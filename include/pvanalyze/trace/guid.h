// A GUID, as the 16 bytes that traces store.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "pvanalyze/base/byte_reader.h"
#include "pvanalyze/base/hash.h"

namespace pvanalyze {

struct Guid {
  std::array<uint8_t, 16> bytes{};

  // From "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4", in either case. For constants: it checks nothing.
  static constexpr Guid of(std::string_view text) {
    // The first three groups are little-endian numbers.
    constexpr std::array<size_t, 16> places = {6, 4, 2, 0, 11, 9, 16, 14, 19, 21, 24, 26, 28, 30, 32, 34};
    const auto digit = [&](size_t at) {
      return text[at] <= '9' ? text[at] - '0' : (text[at] | 0x20) - 'a' + 10;
    };
    Guid guid;
    for (size_t i = 0; i < places.size(); ++i) {
      guid.bytes[i] = static_cast<uint8_t>(16 * digit(places[i]) + digit(places[i] + 1));
    }
    return guid;
  }

  // Zero, unless there are 16 bytes.
  static Guid from(Bytes stored) { return {ByteReader(stored).read<std::array<uint8_t, 16>>()}; }

  // Comparing and hashing these is faster than going through the bytes.
  constexpr std::array<uint64_t, 2> halves() const { return std::bit_cast<std::array<uint64_t, 2>>(bytes); }

  bool operator==(const Guid& other) const {
    return ((halves()[0] ^ other.halves()[0]) | (halves()[1] ^ other.halves()[1])) == 0;
  }
  bool is_zero() const { return *this == Guid(); }

  size_t hash() const { return hash_of(halves()[0], halves()[1]); }

  // In the form that `of` takes, in lower case.
  std::string text() const;
};

}  // namespace pvanalyze
