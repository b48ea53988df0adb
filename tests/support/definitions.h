// Event types as a test describes them, and as each version of the format writes them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/payload.h"

namespace pvanalyze::test {

// The format's own numbers.
enum class Code : uint8_t {
  structure = 1,
  boolean = 3,
  utf16_unit,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f32,
  f64,
  decimal,
  date,
  guid,
  text,
  array,
  varint,
  varuint,
  fixed_array,
  utf8_unit,
  relative_array,
  absolute_array,
  boolean8,
};

struct FieldSpec {
  Code code;
  std::string name;
  std::vector<FieldSpec> members;  // of a structure; an array has one, its element
  uint16_t count = 0;              // of a fixed array
};

struct TypeSpec {
  std::string provider;
  uint32_t id = 1;
  std::optional<uint32_t> version = 0;  // only version 6 can leave it out
  std::string name;
  std::vector<FieldSpec> fields;
  std::optional<uint8_t> opcode;
};

// An opcode or an array makes it use the tags of version 5.
Payload v4_definition(uint32_t metadata_id, const TypeSpec& type);
Payload v6_definition(uint32_t metadata_id, const TypeSpec& type);

}  // namespace pvanalyze::test
