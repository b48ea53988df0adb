// One event of a trace, and its type.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "pvanalyze/base/byte_reader.h"
#include "pvanalyze/base/hash.h"
#include "pvanalyze/trace/clock.h"
#include "pvanalyze/trace/guid.h"
#include "pvanalyze/trace/layout.h"

namespace pvanalyze {

enum class ProcessId : int64_t {};
enum class ThreadId : int64_t {};
enum class StackId : uint32_t { none };

// Of an event that is nobody's, as some of a kernel's are.
inline constexpr ProcessId no_process{-1};
inline constexpr ThreadId no_thread{-1};

// A system gives the number of an ended process to another. Each gets an id of its own, so that their figures
// stay apart; `number_of` gives what users know it by.
inline constexpr int64_t process_reuse_step = int64_t{1} << 48;

constexpr ProcessId reused_process_id(uint32_t number, uint32_t predecessors) {
  return ProcessId{number + (predecessors & 0x7FFFU) * process_reuse_step};
}

constexpr int64_t number_of(ProcessId process) {
  return static_cast<int64_t>(process) % process_reuse_step;
}

// A thread's id means something only within its process.
struct ThreadKey {
  ProcessId process{};
  ThreadId thread{};

  bool operator==(const ThreadKey&) const = default;
  size_t hash() const { return hash_of(process, thread); }
};

// What the trace itself says of a kind of event. Of the runtime's own events it gives no name or fields.
struct EventType {
  std::string provider;
  uint32_t id = 0;
  std::optional<uint32_t> version;
  std::string name;
  std::optional<uint8_t> opcode;
  Layout fields;
  uint8_t pointer_size = 8;
  uint32_t index = 0;  // numbers the types of one pass from 0
  std::optional<Guid> provider_guid;
  bool has_one_name = false;  // even if its payload wraps another event, as the GC's dynamic events do
};

// What a file holds in place of the events that it was made from: see schema/finished.
struct FinishedResult {
  virtual ~FinishedResult() = default;
};

// For what and where an event was written. An activity id is zero if there was none.
struct EventContext {
  Guid activity;
  Guid related_activity;
  std::optional<uint32_t> processor;
  const FinishedResult* finished = nullptr;
};

inline constexpr EventContext no_context{};

// The type lives as long as the dispatcher, and the payload and the context only while the handler runs:
// whoever keeps a name copies or interns it, or gives its bytes to KeptBytes.
struct Event {
  const EventType* type = nullptr;
  Ticks ticks = 0;
  double time_ms = 0;
  ProcessId process{};
  ThreadId thread{};
  Bytes payload;
  StackId stack = StackId::none;  // only for those who ask for stacks
  uint32_t count = 1;             // more than 1 only for those who ask for Delivery::counted
  const EventContext* context =
      &no_context;            // never null; filled in for those who ask with Interest::context
  ThreadId capture_thread{};  // wrote the event, as the sampler does for others; 0 if the format does not say

  ThreadKey thread_key() const { return {process, thread}; }
};

}  // namespace pvanalyze
