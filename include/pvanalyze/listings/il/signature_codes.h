// The bytes that signatures are made of (ECMA-335, II.23.1.16 and II.23.2).
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace pvanalyze::il {

// The first byte of a signature.
inline constexpr uint8_t signature_of_field = 0x06;
inline constexpr uint8_t signature_of_locals = 0x07;
inline constexpr uint8_t signature_is_generic = 0x10;
inline constexpr uint8_t signature_has_this = 0x20;

// The types that take one byte.
struct SimpleType {
  uint8_t code;
  std::string_view in_listing;
  std::string_view in_runtime;  // as the runtime's events spell it
};

inline constexpr auto simple_types = std::to_array<SimpleType>({
    {0x01, "void", "void"},
    {0x02, "bool", "bool"},
    {0x03, "char", "wchar"},
    {0x04, "int8", "int8"},
    {0x05, "uint8", "unsigned int8"},
    {0x06, "int16", "int16"},
    {0x07, "uint16", "unsigned int16"},
    {0x08, "int32", "int32"},
    {0x09, "uint32", "unsigned int32"},
    {0x0A, "int64", "int64"},
    {0x0B, "uint64", "unsigned int64"},
    {0x0C, "float32", "float32"},
    {0x0D, "float64", "float64"},
    {0x0E, "string", "class System.String"},
    {0x16, "typedref", "refany"},
    {0x18, "native int", "int"},
    {0x19, "native uint", "unsigned int"},
    {0x1C, "object", "class System.Object"},
});

// The first byte of all other types.
enum class Element : uint8_t {
  pointer = 0x0F,
  reference = 0x10,
  value_type = 0x11,
  class_type = 0x12,
  parameter_of_type = 0x13,
  array = 0x14,
  generic_instance = 0x15,
  function_pointer = 0x1B,
  vector = 0x1D,  // an array of one dimension that begins at 0
  parameter_of_method = 0x1E,
  required_modifier = 0x1F,
  optional_modifier = 0x20,
  more_arguments = 0x41,  // than a vararg method declares
  pinned = 0x45,
};

}  // namespace pvanalyze::il
