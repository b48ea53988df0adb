// The waits that `collect` stores beside the kernel's samples.
//
// From outside, a thread that the GC has stopped looks like one that sleeps. So a wait that was seen during a
// pause counts only if it went on well after that.
#pragma once

#include <deque>
#include <functional>

#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

class StoredWaits : Analyzer {
 public:
  using Listener = std::function<void(const Event&, double begin_ms, double end_ms)>;

  // The listener hears of those of the whole trace.
  StoredWaits(Dispatcher& events, Delivery delivery, Listener listener);

 private:
  bool may_be_of_pause(double seen_ms, double end_ms) const;

  Listener listener_;
  std::deque<Window> pauses_;  // the latest few; such a trace has one process
};

}  // namespace pvanalyze
