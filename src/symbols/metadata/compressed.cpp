#include "pvanalyze/symbols/metadata/compressed.h"

#include <array>

namespace pvanalyze::metadata {
namespace {

struct CompressedInteger {
  uint32_t value;
  unsigned bits;
};

CompressedInteger read_compressed(ByteReader& reader) {
  const uint32_t first = reader.u8();
  if (first < 0x80) return {first, 7};
  if (first < 0xC0) return {(first & 0x3F) << 8 | reader.u8(), 14};
  if (first >= 0xE0) reader.fail();
  uint32_t value = first & 0x1F;
  for (int byte = 0; byte < 3; ++byte) value = value << 8 | reader.u8();
  return {value, 29};
}

}  // namespace

uint32_t read_unsigned(ByteReader& reader) {
  return read_compressed(reader).value;
}

// Two's complement, rotated so that the sign is the lowest bit.
int32_t read_signed(ByteReader& reader) {
  const auto [value, bits] = read_compressed(reader);
  return static_cast<int32_t>(value >> 1) - static_cast<int32_t>((value & 1) << (bits - 1));
}

Token read_type_token(ByteReader& reader) {
  constexpr std::array tables{Table::type_def, Table::type_ref, Table::type_spec, Table::none};
  const uint32_t coded = read_unsigned(reader);
  return {tables[coded & 3], coded >> 2};
}

}  // namespace pvanalyze::metadata
