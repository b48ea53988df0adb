// Where events come from. A file format implements this, and nothing above it knows which.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

#include "pvanalyze/trace/event.h"
#include "pvanalyze/trace/source_traits.h"

namespace pvanalyze {

class Dispatcher;

// What is known before any event is read.
struct TraceHeader {
  uint32_t format_version = 0;
  Clock clock;
  uint8_t pointer_size = 8;
  std::optional<ProcessId> process;  // a machine-wide recording names none
  uint32_t cpu_count = 0;
  double sampling_interval_ms = 0;
  SourceTraits traits;
};

// A counter for each kind of damage.
struct Damage {
  bool truncated = false;
  bool cut_archive = false;      // is why it is truncated
  bool corrupt_archive = false;  // is why it is truncated or damaged
  bool second_trace = false;     // follows in the same file, and was not read
  uint64_t lost_events = 0;      // dropped by the runtime while recording; a lower bound
  uint64_t damaged_blocks = 0;
  uint64_t undefined_events = 0;  // their type was never defined, or in a damaged block
  uint64_t short_payloads = 0;
  uint64_t lost_buffers = 0;  // dropped by Windows while recording, with any number of events each
};

// What is known after a pass. If it stopped early, this covers the part that was read.
struct PassReport {
  Ticks last_ticks = earliest_ticks;
  double duration_ms = 0;
  Damage damage;
};

struct ReadOptions {
  size_t threads = 1;
  std::function<void(double)> progress;  // told the share that is done, if set

  // Called, if set, when all that a stream has brought is dealt with and the source is about to wait for
  // more. It is the moment to flush output.
  std::function<void()> before_waiting;

  // For a live process. An event normally waits until a later one proves that nothing earlier will come. With
  // this it waits only until the stream has been quiet that long, so a straggler may come out of order.
  std::optional<std::chrono::milliseconds> release_after;
};

class EventSource {
 public:
  virtual ~EventSource() = default;

  virtual const TraceHeader& header() const = 0;

  // Gives the dispatcher the events that it wants, in time order, on the calling thread. If the source can
  // be read again, that works even from within a handler.
  virtual PassReport read(Dispatcher& dispatcher, const ReadOptions& options) const = 0;

  // False for a pipe or a socket, unless `keep_copy` was called before its pass.
  virtual bool can_read_again() const { return true; }

  // Prepares for several passes: a stream is copied to a temporary file.
  virtual void keep_copy() {}

  // The time of the last event, if that can be told much faster than by a pass. An odd file can fool it.
  virtual std::optional<double> quick_duration_ms() const { return std::nullopt; }
};

}  // namespace pvanalyze
