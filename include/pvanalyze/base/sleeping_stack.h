// Copies the stack of another process's sleeping thread, without stopping or waking it. Only Linux can, and
// only for those who would be allowed to debug the process.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace pvanalyze::system {

struct SleepingStack {
  uint64_t instruction_pointer = 0;
  uint64_t stack_pointer = 0;
  std::vector<uint8_t> bytes;  // from the stack pointer up
};

bool can_read_sleeping_stacks(int64_t process);

// Nothing if the thread runs, wants to, or has ended.
std::optional<SleepingStack> sleeping_stack_of(int64_t process, int64_t thread);

}  // namespace pvanalyze::system
