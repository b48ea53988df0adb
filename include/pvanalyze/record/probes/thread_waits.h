// Works out where threads wait, from the kernel's readings of them and a look at a stack now and then.
//
// How long a thread slept is exact: it is the time in which it neither ran nor wanted to. Where it slept is
// sampled: that time goes to the stack at which it is next seen asleep, and it is known to stay there for as
// long as its counters stand still.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "pvanalyze/base/cpu_probe.h"
#include "pvanalyze/record/added_events.h"

namespace pvanalyze::record {

class ThreadWaits {
 public:
  // Gives the addresses, innermost first. It is asked as late as can be, when most is known of the code.
  using Stack = std::function<std::vector<uint64_t>()>;
  // An empty Stack if the thread is not asleep, or cannot be seen just now.
  using Look = std::function<Stack(const ThreadReading&)>;

  ThreadWaits(Look look, double most_looks_a_second)
      : look_(std::move(look)), most_looks_a_second_(most_looks_a_second) {}

  void add(Instant now, const CpuReading& reading, AddedEvents& events);

  // Writes the waits that still go on, and forgets where the threads are.
  void end_all(AddedEvents& events);

 private:
  using Duration = std::chrono::nanoseconds;

  struct Thread {
    ThreadReading reading;
    // Not yet written. The counters of a thread that is awake lag, so it can be negative for a while.
    Duration slept{};
    Stack stack;  // while it is known to sleep there
    Instant seen;
  };

  void update(Thread& thread, const ThreadReading& reading, Duration interval, AddedEvents& events);
  void look_at_sleepers(Duration interval);
  static void write(Thread& thread, Instant end, Duration duration, AddedEvents& events);

  Look look_;
  double most_looks_a_second_;
  std::optional<Instant> now_;          // of the latest reading
  std::map<uint32_t, Thread> threads_;  // by the id that the process knows
};

}  // namespace pvanalyze::record
