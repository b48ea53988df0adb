// One event of a trace, and its type.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "pvanalyze/base/byte_reader.h"
#include "pvanalyze/base/hash.h"
#include "pvanalyze/trace/clock.h"
#include "pvanalyze/trace/layout.h"

namespace pvanalyze {

enum class ProcessId : int64_t {};
enum class ThreadId : int64_t {};
enum class StackId : uint32_t { none };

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
};

// The type lives as long as the dispatcher, and the payload as long as the event source.
struct Event {
  const EventType* type = nullptr;
  Ticks ticks = 0;
  double time_ms = 0;
  ProcessId process{};
  ThreadId thread{};
  Bytes payload;
  StackId stack = StackId::none;  // only for those who ask for stacks
  uint32_t count = 1;             // more than 1 only for those who ask for Delivery::counted

  ThreadKey thread_key() const { return {process, thread}; }
};

}  // namespace pvanalyze
