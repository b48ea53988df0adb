// Where threads slept, in a recording whose samples are the kernel's and so show only those that ran.
#pragma once

#include "pvanalyze/schema/collector/collector_events.h"

namespace pvanalyze::collector {

// It has the stack, and the time at which the wait ended. A long wait comes in parts, one a
// second. Waits too short to be seen are counted with the thread's next one that is.
struct ThreadWaited : Stored<ThreadWaited, 24, 2> {
  static constexpr std::string_view name = "ThreadWaited";

  uint32_t thread = 0;  // not in the record's header, where other readers would take it for a sample
  uint64_t duration_ns = 0;
  uint64_t seen_ago_ns = 0;  // when the stack was taken

  void fields(auto& field) {
    field("ThreadId", thread);
    field("DurationNs", duration_ns);
    field("SeenAgoNs", seen_ago_ns);
  }
};

}  // namespace pvanalyze::collector
