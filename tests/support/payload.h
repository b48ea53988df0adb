// Little-endian bytes, written in a chain: Payload().u32(7).text("seven").
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "pvanalyze/base/unicode.h"

namespace pvanalyze::test {

using Buffer = std::vector<uint8_t>;

class Payload {
 public:
  Payload& integer(uint64_t value, size_t width) {
    for (; width > 0; --width, value >>= 8) bytes_.push_back(static_cast<uint8_t>(value));
    return *this;
  }
  Payload& u8(uint64_t value) { return integer(value, 1); }
  Payload& u16(uint64_t value) { return integer(value, 2); }
  Payload& u32(uint64_t value) { return integer(value, 4); }
  Payload& u64(uint64_t value) { return integer(value, 8); }
  Payload& i64(int64_t value) { return u64(static_cast<uint64_t>(value)); }
  Payload& f32(float value) { return u32(std::bit_cast<uint32_t>(value)); }
  Payload& f64(double value) { return u64(std::bit_cast<uint64_t>(value)); }
  Payload& zeros(size_t count) { return raw(Buffer(count)); }

  Payload& varuint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) u8(value | 0x80);
    return u8(value);
  }

  Payload& raw(Bytes bytes) {
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    return *this;
  }
  Payload& raw(std::string_view chars) { return raw(as_bytes(chars)); }
  Payload& raw(const Payload& other) { return raw(other.bytes_); }

  // As UTF-16, with a zero after it.
  Payload& text(std::string_view utf8) {
    while (!utf8.empty()) {
      const char32_t code = take_code_point(utf8);
      if (code < 0x10000) {
        u16(code);
      } else {
        u16(0xD800 + ((code - 0x10000) >> 10)).u16(0xDC00 + (code & 0x3FF));
      }
    }
    return u16(0);
  }

  // These put the size first.
  Payload& v6_text(std::string_view utf8) { return varuint(utf8.size()).raw(utf8); }
  Payload& sized16(std::string_view utf8) { return u16(utf8.size()).raw(utf8); }
  Payload& sized16(const Payload& other) { return u16(other.size()).raw(other); }
  Payload& sized32(const Payload& other) { return u32(other.size()).raw(other); }

  Payload& align() { return zeros((4 - size() % 4) % 4); }

  size_t size() const { return bytes_.size(); }
  const Buffer& bytes() const { return bytes_; }

 private:
  Buffer bytes_;
};

}  // namespace pvanalyze::test
