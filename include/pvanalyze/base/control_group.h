// The limits that a Linux control group, of version 1 or 2, sets for a process: those of its container or its
// service. A group's ancestors limit it too, so the tightest of them counts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pvanalyze::system {

// The counts are of all the group's processes, since it was made.
struct CpuQuota {
  double cores = 0;
  uint64_t periods = 0;  // in which any of them wanted to run
  uint64_t throttled_periods = 0;
  uint64_t throttled_ns = 0;  // summed over the cores
};

struct MemoryLimit {
  uint64_t limit_bytes = 0;
  uint64_t used_bytes = 0;  // without the cache of files, which the kernel gives up when it must

  uint64_t free_bytes() const { return limit_bytes > used_bytes ? limit_bytes - used_bytes : 0; }
};

class ControlGroup {
 public:
  // On other systems it has no limits.
  explicit ControlGroup(int64_t process, const std::string& proc_folder = "/proc");

  // Each reads the present values, and gives nothing if there is no limit.
  std::optional<CpuQuota> cpu_quota() const;
  std::optional<MemoryLimit> memory_limit() const;

 private:
  // The group's own folder and its ancestors'.
  std::vector<std::string> cpu_folders_;
  std::vector<std::string> memory_folders_;
};

}  // namespace pvanalyze::system
