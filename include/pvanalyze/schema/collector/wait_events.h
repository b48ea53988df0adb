// Where threads slept, in a recording whose samples are the kernel's and so show only those that ran.
#pragma once

#include "pvanalyze/schema/collector/sampler_events.h"

namespace pvanalyze::collector {

// It has the thread and the stack, and the time at which the wait ended. A long wait comes in parts, one a
// second. Waits too short to be seen are counted with the thread's next one that is.
//
// Like a KernelSample it passes for one of the runtime's samples. Under a provider of ours, dotnet-trace
// would report the event's name as a method.
struct ThreadWaited : Stored<ThreadWaited, 24, 2> {
  static constexpr std::string_view stored_provider = KernelSample::stored_provider;
  static constexpr uint32_t id = KernelSample::id;
  static constexpr std::string_view name = "ThreadWaited";

  uint32_t type = 1;  // "outside managed code", which other tools do not count as CPU time
  uint64_t duration_ns = 0;
  uint64_t seen_ago_ns = 0;  // when the stack was taken

  static bool matches(const EventType& event) {
    return event.name == name && event.provider == stored_provider && event.version == version;
  }

  void fields(auto& field) {
    field("Type", type);
    field("DurationNs", duration_ns);
    field("SeenAgoNs", seen_ago_ns);
  }
};

}  // namespace pvanalyze::collector
