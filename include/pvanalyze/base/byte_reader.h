// Bounds-checked reading of little-endian bytes. Views that it hands out point into the bytes it was given.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace pvanalyze {

static_assert(std::endian::native == std::endian::little, "values are copied out without swapping");

using Bytes = std::span<const uint8_t>;

inline std::string_view as_chars(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes as_bytes(std::string_view chars) {
  return {reinterpret_cast<const uint8_t*>(chars.data()), chars.size()};
}

// A read past the end gives zero or nothing, and leaves the reader failed and empty for good. So a parser
// reads straight through and asks `ok()` once, and a loop on `!empty()` always ends. Failing is cheap,
// which matters because damaged input can fail millions of times.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool ok() const { return ok_; }
  bool empty() const { return at_ == end_; }
  size_t remaining() const { return static_cast<size_t>(end_ - at_); }
  Bytes rest() const { return {at_, remaining()}; }

  void fail() {
    ok_ = false;
    at_ = end_;
  }

  Bytes bytes(uint64_t count) {
    const uint8_t* const start = at_;
    if (count > remaining()) [[unlikely]] {
      fail();
      return {};
    }
    at_ += count;
    return {start, static_cast<size_t>(count)};
  }

  void skip(uint64_t count) { bytes(count); }

  template <class T>
  T read() {
    T value{};
    if (sizeof value > remaining()) [[unlikely]] {
      fail();
      return value;
    }
    std::memcpy(&value, at_, sizeof value);
    at_ += sizeof value;
    return value;
  }

  uint8_t u8() { return read<uint8_t>(); }
  uint16_t u16() { return read<uint16_t>(); }
  uint32_t u32() { return read<uint32_t>(); }
  uint64_t u64() { return read<uint64_t>(); }
  int64_t i64() { return read<int64_t>(); }

  // An unsigned integer of 1, 2, 4 or 8 bytes.
  uint64_t unsigned_of(size_t width) {
    switch (width) {
      case 1: return u8();
      case 2: return u16();
      case 4: return u32();
      default: return u64();
    }
  }

  // Seven bits a byte, low bits first, in at most ten bytes.
  uint64_t varuint() {
    const uint64_t first = u8();
    if (first < 0x80) [[likely]] {
      return first;
    }
    return varuint_after(first);
  }

  // The same, for a number that seldom fits one byte.
  uint64_t wide_varuint() {
    const uint64_t first = u8();
    if (first < 0x80) [[unlikely]] {
      return first;
    }
    return varuint_after(first);
  }

  // A varuint whose lowest bit is the sign.
  int64_t varint() {
    const uint64_t value = varuint();
    return static_cast<int64_t>((value >> 1) ^ (0 - (value & 1)));
  }

  // The UTF-16 code units before the next zero unit, which is consumed too.
  Bytes utf16z() { return terminated_by<uint16_t>(); }
  Bytes utf8z() { return terminated_by<uint8_t>(); }

  // A count of items that take at least `item_size` bytes each. One that the bytes cannot back fails, so
  // the result is safe to allocate for.
  size_t backed_count(uint64_t count, size_t item_size) {
    if (count <= remaining() / item_size) return static_cast<size_t>(count);
    fail();
    return 0;
  }

 private:
  uint64_t varuint_after(uint64_t first) {
    const uint64_t second = u8();
    uint64_t value = (first & 0x7F) | (second & 0x7F) << 7;
    if (second < 0x80) [[likely]] {
      return value;
    }
    for (unsigned shift = 14; shift < 64; shift += 7) {
      const uint64_t byte = u8();
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) return value;
    }
    fail();
    return 0;
  }

  template <class Unit>
  Bytes terminated_by() {
    // Eight bytes at a time while there are as many: taking 1 from each unit borrows only where one is zero.
    constexpr uint64_t ones = ~uint64_t{0} / static_cast<Unit>(-1);
    constexpr uint64_t top_bits = ones << (8 * sizeof(Unit) - 1);
    ByteReader ahead(rest());
    uint64_t zeros = 0;
    while (zeros == 0 && ahead.remaining() >= sizeof(uint64_t)) {
      const uint64_t word = ahead.u64();
      zeros = (word - ones) & ~word & top_bits;
    }
    size_t size = remaining() - ahead.remaining();
    if (zeros != 0) {
      const size_t zero_at = static_cast<size_t>(std::countr_zero(zeros)) / 8 + 1 - sizeof(Unit);
      size = size - sizeof(uint64_t) + zero_at;
    } else {
      while (ahead.read<Unit>() != 0) size += sizeof(Unit);
      if (!ahead.ok()) fail();
    }
    const Bytes units = bytes(size);
    skip(sizeof(Unit));
    return units;
  }

  const uint8_t* at_;
  const uint8_t* end_;
  bool ok_ = true;
};

}  // namespace pvanalyze
