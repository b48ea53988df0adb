// The compressed integers of metadata's blobs: big-endian, in 1, 2 or 4 bytes as their first bits are 0, 10
// or 110.
#pragma once

#include <cstdint>

#include "pvanalyze/base/byte_reader.h"
#include "pvanalyze/symbols/metadata/token.h"

namespace pvanalyze::metadata {

uint32_t read_unsigned(ByteReader& reader);
int32_t read_signed(ByteReader& reader);

// A TypeDef, TypeRef or TypeSpec, as a signature names it.
Token read_type_token(ByteReader& reader);

}  // namespace pvanalyze::metadata
