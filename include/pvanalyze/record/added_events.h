// The events that the collector adds to a trace. They wait here until the runtime's stream has come far
// enough for them to be written in time order.
#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "pvanalyze/base/sequence_interner.h"
#include "pvanalyze/record/eventpipe/target.h"
#include "pvanalyze/record/trace_sink.h"
#include "pvanalyze/schema/collector/collector_events.h"

namespace pvanalyze::record {

// Other readers count an event that names a thread as a sample of it, so only samples should.
struct ThreadStack {
  std::optional<uint32_t> thread;       // as the process knows it, within its PID namespace
  std::span<const uint64_t> addresses;  // innermost first
};

// A type is defined in the trace just before its first event.
struct AddedType {
  uint32_t metadata_id = 0;
  std::vector<uint8_t> (*definition)() = nullptr;
};

// Our clock and the trace's, read at the same moment.
struct ClockPair {
  Instant instant;
  Ticks ticks = 0;
  int64_t ticks_per_second = 1;

  Ticks ticks_at(Instant time) const;
  Instant instant_at(Ticks time) const;
};

class AddedEvents {
 public:
  // In any order. An event whose place in the trace has been passed gets the earliest time that is left.
  void add(Instant time, AddedType type, std::vector<uint8_t> payload, ThreadStack place = {});

  template <class Stored>
  void add(Instant time, const Stored& event, ThreadStack place = {}) {
    add(time, {Stored::metadata_id, &collector::definition_of<Stored>}, collector::payload_of(event), place);
  }

  // The rest is for whoever writes the trace.

  void begin(const TraceHeader& header, const ClockPair& clocks);
  void write_until(Ticks ticks, TraceSink& sink);
  void discard_after(Instant time) { waiting_.erase(waiting_.upper_bound(time), waiting_.end()); }
  // Call it after a sequence point, where readers forget the stacks too.
  void forget_stacks();

  // Whether no event after a block of stacks with the later first id can use the block with the earlier one.
  static bool has_retired_stacks(uint32_t earlier_id, uint32_t later_id);

  bool empty() const { return waiting_.empty(); }
  Ticks last_written() const { return last_written_; }

 private:
  struct Waiting {
    AddedType type;
    std::vector<uint8_t> payload;
    std::optional<uint32_t> thread;
    std::vector<uint64_t> stack;
  };

  bool is_due(Ticks ticks) const;
  void write_block_until(Ticks ticks, TraceSink& sink);
  uint32_t stack_id_of(std::span<const uint64_t> stack);
  void write_stacks_from(size_t first, TraceSink& sink) const;

  static constexpr uint32_t first_stack_id = 0x4000'0000;  // far above the runtime's

  std::multimap<Instant, Waiting> waiting_;
  ClockPair clocks_;
  size_t pointer_size_ = 8;
  Ticks last_written_ = 0;
  uint32_t sequence_ = 0;
  std::set<uint32_t> defined_;
  SequenceInterner<uint64_t, uint32_t> stacks_;
  uint32_t stack_id_base_ = first_stack_id;  // the id of the first of `stacks_`
};

}  // namespace pvanalyze::record
