// Takes x64 machine code apart.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze {

// Where a call, or a jump out of the code, goes.
struct BranchTarget {
  uint64_t address = 0;
  bool is_indirect = false;  // the address is that of a pointer to the code

  bool operator==(const BranchTarget&) const = default;
};

struct MachineInstruction {
  uint32_t offset = 0;
  uint32_t size = 0;
  std::string text;  // in Intel's syntax; a jump within the code gives its target as an offset
  std::optional<BranchTarget> destination;  // nothing too if only a run could tell, as for a virtual call
};

// `address` is where the code lay. A byte that begins no instruction is one of its own, "db 0x06".
std::vector<MachineInstruction> disassemble(Bytes code, uint64_t address);

}  // namespace pvanalyze
