// The instructions of IL (ECMA-335, partition III).
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace pvanalyze::il {

enum class Operand : uint8_t {
  none,
  int8,
  int32,
  int64,
  float32,
  float64,
  variable8,  // the number of an argument or a local
  variable16,
  branch8,  // counted from the end of the instruction
  branch32,
  branches,  // a count, and then that many of 32 bits
  token,
};

// Of `branches`, only the count.
size_t size_of(Operand operand);

struct Opcode {
  uint16_t code = 0;
  std::string_view name;
  Operand operand = Operand::none;
};

// The first byte of the codes that have two.
inline constexpr uint8_t long_opcode_prefix = 0xFE;

// Null if there is none.
const Opcode* find_opcode(uint16_t code);
const Opcode* find_opcode(std::string_view name);

}  // namespace pvanalyze::il
