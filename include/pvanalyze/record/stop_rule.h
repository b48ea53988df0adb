// A stop rule decides when a recording has what it is for. It may be an analyzer on the live stream.
#pragma once

#include "pvanalyze/base/channel.h"
#include "pvanalyze/trace/dispatcher.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze::record {

struct RecordingProgress {
  Milliseconds elapsed{0};
  Ticks ticks = 0;  // now, on the trace's clock; the events that have arrived are up to a second older
  uint64_t bytes = 0;
};

class StopRule {
 public:
  virtual ~StopRule() = default;

  // Called once, with the trace's header. The events come in time order, the probes' among them.
  virtual void subscribe(Dispatcher& events, const TraceHeader& header) = 0;

  // Asked every few hundredths of a second, also when no events come.
  virtual bool should_stop(const RecordingProgress& progress) = 0;

  // After the last event.
  virtual void conclude(const Remarks& /*remarks*/) {}
};

}  // namespace pvanalyze::record
