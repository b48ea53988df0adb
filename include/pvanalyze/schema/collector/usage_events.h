// What the operating system counted for the recorded process, read twice a second. Each event stands alone,
// so any part of a recording can be read without the rest.
#pragma once

#include "pvanalyze/schema/collector/collector_events.h"

namespace pvanalyze::collector {

struct ProcessUsage : Stored<ProcessUsage, 20, 2> {
  static constexpr std::string_view name = "ProcessUsage";

  uint64_t cpu_ns = 0;  // since the process started
  uint64_t resident_bytes = 0;
  uint64_t private_bytes = 0;
  uint32_t threads = 0;
  uint32_t cores = 0;  // that its runtime reckons with: fewer than the machine's under a quota or an affinity

  void fields(auto& field) {
    field("CpuNs", cpu_ns);
    field("ResidentBytes", resident_bytes);
    field("PrivateBytes", private_bytes);
    field("Threads", threads);
    field("Cores", cores);
  }
};

// The next two are written only if the process's control group has that limit. They cover all its processes.

// The counts are since the group was made.
struct ContainerCpu : Stored<ContainerCpu, 21, 2> {
  static constexpr std::string_view name = "ContainerCpu";

  uint32_t quota_millicores = 0;
  uint64_t periods = 0;
  uint64_t throttled_periods = 0;
  uint64_t throttled_ns = 0;

  void fields(auto& field) {
    field("QuotaMillicores", quota_millicores);
    field("Periods", periods);
    field("ThrottledPeriods", throttled_periods);
    field("ThrottledNs", throttled_ns);
  }
};

struct ContainerMemory : Stored<ContainerMemory, 22, 2> {
  static constexpr std::string_view name = "ContainerMemory";

  uint64_t limit_bytes = 0;
  uint64_t used_bytes = 0;  // without the cache of files

  void fields(auto& field) {
    field("LimitBytes", limit_bytes);
    field("UsedBytes", used_bytes);
  }
};

}  // namespace pvanalyze::collector
