// The bytes that a runtime sends for one session, taken apart as they arrive.
#pragma once

#include <string>

#include "pvanalyze/record/trace_sink.h"
#include "pvanalyze/sources/nettrace/capture_threads.h"
#include "pvanalyze/trace/dispatcher.h"

namespace pvanalyze::record {

// Cuts them into the header and whole blocks.
class StreamSplitter {
 public:
  enum class State : uint8_t { before_header, in_blocks, complete, garbled };

  // The next bytes, cut anywhere. The sink is not told of the end.
  void take(Bytes bytes, TraceSink& sink);

  State state() const { return state_; }

 private:
  // These return how many bytes they have used: none, if there are too few or they are garbled.
  size_t split_header(Bytes rest, TraceSink& sink);
  size_t split_block(Bytes rest, TraceSink& sink);

  State state_ = State::before_header;
  std::string unused_;  // the start of an object
  uint64_t offset_ = 0;
};

// Dispatches the events of each block at once: in file order, which is not time order, and without stacks.
class BlockEvents final : public TraceSink {
 public:
  // Subscribe before the first block.
  Dispatcher& events() { return events_; }

  void begin(const TraceHeader& header) override { header_ = header; }
  void add(const TraceBlock& block) override;
  void end(bool /*is_whole*/) override {}

  // The stream has promised that all its events before this time have come.
  Ticks complete_until() const { return complete_until_; }
  uint64_t lost_events() const { return threads_.lost_events(); }

 private:
  void define(uint32_t id, EventType type);
  void dispatch(const nettrace::RecordHeader& record, Bytes payload);

  TraceHeader header_;
  Dispatcher events_;
  HashMap<uint32_t, const EventType*> types_;  // by metadata id
  nettrace::CaptureThreads threads_;
  Ticks complete_until_ = earliest_ticks;
};

}  // namespace pvanalyze::record
