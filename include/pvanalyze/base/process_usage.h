// What the operating system has counted for another process. It needs no privilege for a process of the same
// user. src/base/posix and src/base/windows implement it.
#pragma once

#include <cstdint>
#include <optional>

namespace pvanalyze::system {

struct ProcessUsage {
  uint64_t cpu_ns = 0;          // since it started, also of the threads that have ended
  uint64_t resident_bytes = 0;  // its working set
  uint64_t private_bytes = 0;   // what it has for itself alone: no mapped files, but also what is swapped out
  uint32_t threads = 0;
  uint32_t cores = 0;  // on which it may run
};

// Nothing once it has ended.
std::optional<ProcessUsage> usage_of(int64_t process);

}  // namespace pvanalyze::system
