#include "pvanalyze/base/sleeping_stack.h"

namespace pvanalyze::system {

bool can_read_sleeping_stacks(int64_t /*process*/) {
  return false;
}

std::optional<SleepingStack> sleeping_stack_of(int64_t /*process*/, int64_t /*thread*/) {
  return std::nullopt;
}

}  // namespace pvanalyze::system
