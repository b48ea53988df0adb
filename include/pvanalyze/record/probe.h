// A probe watches the recorded process from outside, and adds timed events to the runtime's. All of it runs
// on the recorder's thread, so no call may wait for long.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "pvanalyze/record/added_events.h"

namespace pvanalyze {
class Dispatcher;
struct CpuReading;
}  // namespace pvanalyze

namespace pvanalyze::record {

class Probe {
 public:
  virtual ~Probe() = default;

  // Adds what it finds now, and returns when to call it again. The first call comes before the session
  // starts.
  virtual Milliseconds poll(Instant now, AddedEvents& events) = 0;

  // In place of the last poll. It comes before the rundown, which is not the program's work.
  virtual void stop(Instant now, AddedEvents& events) { poll(now, events); }

  // For a probe that needs the runtime's events. They come as they arrive, so not in time order, and without
  // their stacks.
  virtual void subscribe(Dispatcher& /*runtime_events*/) {}

  // For a probe that holds events back: the runtime has sent all that it had until `time`, and the trace is
  // about to pass it.
  virtual void catch_up(Instant /*time*/, AddedEvents& /*events*/) {}
};

using Probes = std::vector<std::unique_ptr<Probe>>;

using ThreadListeners = std::vector<std::function<void(Instant, const CpuReading&, AddedEvents&)>>;

struct ProbeSetup {
  Target& target;
  SessionRequest& session;  // not yet started, so a probe may change its providers
  Milliseconds patience{15'000};
  Probes probes;                   // the ones opened so far
  std::vector<std::string> notes;  // for the user: what cannot be measured here, and why
  // They hear of each reading of the threads' CPU time, which is too costly to take twice.
  std::shared_ptr<ThreadListeners> thread_listeners = std::make_shared<ThreadListeners>();
};

// Adds its probes to the setup, if they can work on that target.
using ProbeOpener = std::function<void(ProbeSetup&)>;

}  // namespace pvanalyze::record
