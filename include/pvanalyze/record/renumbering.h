// For a sink that leaves out events on purpose. Each thread numbers its events, and readers take a gap for a
// loss. This closes the gaps that the sink makes, and keeps those that the runtime made among the rest.
// Tell it of everything, in file order.
#pragma once

#include "pvanalyze/base/hash.h"
#include "pvanalyze/record/trace_sink.h"

namespace pvanalyze::record {

class Renumbering {
 public:
  // The block is left out, like all before it. So are the losses of that time.
  void drop_oldest(const TraceBlock& block);

  // Records one by one: this one is left out; this one stays, and gets the header that is returned.
  void drop(const nettrace::RecordHeader& record);
  nettrace::RecordHeader keep(nettrace::RecordHeader record);

  // A block of any kind stays whole, and goes to the sink.
  void keep(const TraceBlock& block, TraceSink& sink);

 private:
  struct Thread {
    uint32_t latest = 0;   // as the runtime numbered it
    uint32_t dropped = 0;  // of the events up to that one
  };

  Thread& thread_at(const nettrace::RecordHeader& record);

  HashMap<uint64_t, Thread> threads_;  // by capture thread
};

}  // namespace pvanalyze::record
