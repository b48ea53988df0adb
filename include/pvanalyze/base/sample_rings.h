// The kernel's sampler for one process, through perf_event_open. Each thread has a timer on each processor,
// which interrupts it after every interval that it has run there. Its registers and the top of its stack then
// go into that processor's ring. Only Linux on x64 has it.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze {

// What the kernel has written into a ring since it was last emptied. The positions only ever rise, and stand
// for those modulo the size.
struct RingContent {
  Bytes ring;
  uint64_t begin = 0;
  uint64_t end = 0;
};

struct SamplerRefusal {
  bool is_expected = false;  // as on another platform, so that it is not worth a word
  std::string reason;        // and how to allow it
};

class SampleRings {
 public:
  // A process in a neighbouring container has no id here.
  static std::variant<std::unique_ptr<SampleRings>, SamplerRefusal> open(std::optional<int64_t> process);

  virtual ~SampleRings() = default;

  // It covers the threads that start later too.
  virtual void start() = 0;
  virtual void stop() = 0;

  // Whether we opened a timer ourselves. Any other is a new thread's copy, and keeps its first interval.
  virtual bool is_original(uint64_t timer) const = 0;

  // An interval is drawn at random, around a millisecond. This draws another for an original timer.
  virtual std::optional<std::chrono::nanoseconds> redraw_interval(uint64_t timer) = 0;

  // Samples these threads a second time at a shorter interval, and the threads that they start from now on.
  // It ends what the call before began. Returns whether the kernel allowed it.
  virtual bool sample_closely(std::span<const uint32_t> threads, std::chrono::nanoseconds interval) = 0;

  // A ring may hold no more than 60 ms. The bytes are valid only during the call of `visit`.
  virtual void drain(const std::function<void(const RingContent&)>& visit) = 0;

  // Without privilege, a sample that falls into the kernel is dropped without a record.
  virtual bool samples_system_time() const = 0;

  // A sample's thread as the process knows it, within its PID namespace.
  virtual uint32_t inner_thread_id(uint32_t thread) = 0;
  // A sample's time on our clock.
  virtual std::chrono::steady_clock::time_point time_of(uint64_t sample_ns) const = 0;
};

}  // namespace pvanalyze
