// What the Windows kernel tells of threads: when they live, where they run, and when they wait.
// Event::process and Event::thread are those that the event is about. Thread 0 is the idle thread of every
// processor.
#pragma once

#include "pvanalyze/schema/kernel/catalog.h"

namespace pvanalyze::kernel {

inline constexpr EventKey thread_start{Group::thread, 1};
inline constexpr EventKey thread_stop{Group::thread, 2};
inline constexpr EventKey thread_listed_at_start{Group::thread, 3};
inline constexpr EventKey thread_listed_at_end{Group::thread, 4};
inline constexpr EventKey context_switch{Group::thread, 36};
inline constexpr EventKey ready_thread{Group::thread, 50};
inline constexpr EventKey sample{Group::perf_info, 46};
inline constexpr EventKey system_call_enter{Group::perf_info, 51};
inline constexpr EventKey system_call_exit{Group::perf_info, 52};

// The thread's id may have been another's before.
struct ThreadStart : View<ThreadStart, thread_start> {};

struct ThreadDescribed : View<ThreadDescribed, thread_start, thread_stop, thread_listed_at_start,
                              thread_listed_at_end, EventKey{Group::thread, 72}> {
  std::optional<clr::Text> name;

  void fields(auto& field) { field("ThreadName", name); }
};

// A processor was running the thread. Samples of an idle processor are not delivered, and every stack begins
// at the sample's own address.
struct Sample : View<Sample, sample> {
  uint16_t count;

  void fields(auto& field) { field("Count", count); }
};

// Without one, samples are 1 ms apart. It may come after the first samples.
struct SampleInterval : View<SampleInterval, EventKey{Group::perf_info, 73}> {
  uint32_t source;
  uint32_t interval;  // in units of 100 ns

  // Other sources are hardware counters.
  bool is_of_timer() const { return source == 0 && interval != 0; }
  double ms() const { return interval / 1e4; }

  void fields(auto& field) {
    field("SampleSource", source);
    field("NewInterval", interval);
  }
};

// A processor leaves one thread for another. The event's thread is the new one, and its stack shows where
// that has waited.
struct ContextSwitch : View<ContextSwitch, context_switch> {
  ThreadId old_thread;  // may be of any process
  uint8_t old_state;

  bool old_has_ended() const { return old_state == 4; }

  void fields(auto& field) {
    field("OldThreadID", old_thread);
    field("OldThreadState", old_state);
  }
};

}  // namespace pvanalyze::kernel
