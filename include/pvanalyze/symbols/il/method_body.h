// Takes a method's body apart into instructions and exception clauses. Views point into the given bytes.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "pvanalyze/base/byte_reader.h"
#include "pvanalyze/symbols/il/opcodes.h"
#include "pvanalyze/symbols/metadata/token.h"

namespace pvanalyze::il {

struct Instruction {
  uint32_t offset = 0;
  const Opcode* opcode = nullptr;
  Bytes operand;

  // Only for an operand of that kind.
  metadata::Token token() const { return metadata::Token::of(ByteReader(operand).u32()); }
  std::vector<int64_t> branch_targets() const;
};

struct Clause {
  enum class Kind : uint8_t { typed = 0, filter = 1, finally = 2, fault = 4 };

  Kind kind = Kind::typed;
  uint32_t try_offset = 0;
  uint32_t try_length = 0;
  uint32_t handler_offset = 0;
  uint32_t handler_length = 0;
  uint32_t type_or_filter = 0;  // the token of the type that is caught, or the offset of the filter
};

struct Body {
  uint32_t code_size = 0;
  uint32_t max_stack = 0;
  metadata::Token locals;  // their signature; row 0 if there are none
  std::vector<Instruction> instructions;
  std::vector<Clause> clauses;  // the inner ones first
  std::string_view damage;      // why reading stopped early; empty if it did not
};

// `bytes` begin with the body's header, and may go on after its end.
Body read_body(Bytes bytes);

}  // namespace pvanalyze::il
