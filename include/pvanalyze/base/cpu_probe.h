// Reads from the kernel how long each thread of a process has run. It needs no privilege for a process of the
// same user. Only Linux has it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace pvanalyze {

struct ThreadReading {
  uint32_t thread = 0;  // as the process knows it, within its PID namespace
  uint64_t cpu_ns = 0;
  uint64_t ready_ns = 0;            // runnable, but without a core
  std::string sleeps_in;            // the kernel's function; "0" if it is runnable, and empty if unknown
  std::optional<std::string> name;  // if it is new
  int64_t outer_id = 0;             // as this process knows it

  bool is_runnable() const { return sleeps_in == "0"; }
};

struct CpuReading {
  uint64_t process_cpu_ns = 0;
  size_t thread_count = 0;
  std::vector<ThreadReading> changed_threads;  // since the last reading
  std::vector<uint32_t> ended_threads;
};

// How far a time namespace has set the process's monotonic clock ahead of ours.
int64_t clock_offset_ns(int64_t process);

class CpuProbe {
 public:
  // Null if the system does not tell.
  static std::unique_ptr<CpuProbe> open(int64_t process);

  virtual ~CpuProbe() = default;

  // Nothing once the process has ended.
  virtual std::optional<CpuReading> read() = 0;
};

}  // namespace pvanalyze
