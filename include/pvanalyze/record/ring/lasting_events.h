// The events that still matter when their time has left the ring, such as a thread's name or what a counter
// is. It keeps the latest about each thing.
#pragma once

#include <map>
#include <string>

#include "pvanalyze/base/hash.h"
#include "pvanalyze/record/trace_sink.h"

namespace pvanalyze::record {

class LastingEvents {
 public:
  // A block of metadata.
  void define(const TraceBlock& block);

  // Looks at a block's events before that time.
  void take(const TraceBlock& block, Ticks before);

  // Gives them all that time.
  void write(TraceSink& sink, Ticks ticks) const;

 private:
  struct Kept {
    uint64_t arrival = 0;
    uint32_t metadata_id = 0;
    uint64_t thread = 0;
    std::string payload;
  };

  HashMap<uint32_t, size_t> kinds_;                     // by metadata id
  std::map<size_t, std::map<std::string, Kept>> kept_;  // by kind, and by the thing that they are about
  uint64_t arrivals_ = 0;
};

}  // namespace pvanalyze::record
