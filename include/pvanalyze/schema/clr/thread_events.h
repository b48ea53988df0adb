// What threads do: they are sampled, wait for locks, and throw.
#pragma once

#include "pvanalyze/schema/clr/view.h"

namespace pvanalyze::clr {

struct ThreadSample : View<ThreadSample, EventKey{Provider::sample_profiler, 0}> {
  uint32_t type;

  // Several runtimes call busy managed code "external" too, so only a yes means something.
  bool is_managed() const { return type == 2; }

  void fields(auto& field) { field("Type", type); }

  // The kernel's samples and the waits that `collect` stores pass for these, but are not to be read as these.
  static std::optional<PayloadReader<ThreadSample>> reader_for(const EventType& event) {
    return event.name == "KernelSample" || event.name == "ThreadWaited" ? std::nullopt
                                                                        : View::reader_for(event);
  }
};

// A sample of a running thread in a machine-wide recording. Its id varies from file to file.
inline bool is_machine_cpu_sample(const EventType& type) {
  return type.name == "cpu" && type.provider == name_of(Provider::universal_events);
}

// From the same kind of recording. The event has the time and the stack of when the thread left its core.
struct ThreadSwitchedOut {
  uint64_t ticks_away;

  void fields(auto& field) { field("Value", ticks_away); }

  static bool matches(const EventType& type) {
    return type.name == "cswitch" && type.provider == name_of(Provider::universal_events);
  }
  static std::optional<PayloadReader<ThreadSwitchedOut>> reader_for(const EventType& type) {
    if (!matches(type)) return std::nullopt;
    return PayloadReader<ThreadSwitchedOut>(type.fields);
  }
};

struct ContentionStart : View<ContentionStart, runtime(81)> {
  std::optional<uint64_t> lock_id;  // these three since .NET 8
  std::optional<uint64_t> object_id;
  std::optional<ThreadId> owner;

  void fields(auto& field) {
    field("LockID", lock_id);
    field("AssociatedObjectID", object_id);
    field("LockOwnerThreadID", owner);
  }
};

// When a thread is made, and in the rundown.
struct ManagedThreadNumbered : View<ManagedThreadNumbered, runtime(85), rundown(159)> {
  uint32_t managed_id;
  ThreadId os_id;

  void fields(auto& field) {
    field("ManagedThreadIndex", managed_id);
    field("OSThreadID", os_id);
  }
};

struct ContentionStop : View<ContentionStop, runtime(91)> {
  std::optional<double> duration_ns;

  void fields(auto& field) { field("DurationNs", duration_ns); }
};

struct LockCreated : View<LockCreated, runtime(90)> {
  void fields(auto& /*field*/) {}
};

struct ExceptionThrown : View<ExceptionThrown, runtime(80)> {
  Text type;
  Text message;
  std::optional<uint32_t> flags;

  // The runtime marks `throw;`, but not the throw of a stored exception, as by `await`.
  bool is_marked_as_rethrown() const { return (flags.value_or(0) & 0x4U) != 0; }

  void fields(auto& field) {
    field("ExceptionType", type);
    field("ExceptionMessage", message);
    field("ExceptionFlags", flags);
  }
};

struct ExceptionCaught : View<ExceptionCaught, runtime(250)> {
  void fields(auto& /*field*/) {}
};

}  // namespace pvanalyze::clr
