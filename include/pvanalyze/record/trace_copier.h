// Copies the runtime's nettrace stream a whole block at a time, and puts the collector's own events between
// the blocks, where they keep the file in time order. So whatever has been written is always a trace that
// opens.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/base/byte_writer.h"
#include "pvanalyze/base/cpu_probe.h"
#include "pvanalyze/base/output.h"
#include "pvanalyze/record/eventpipe/providers.h"

namespace pvanalyze::record {

class TraceCopier {
 public:
  enum class State : uint8_t { before_header, copying, complete, garbled };

  TraceCopier(std::vector<Provider> providers, Sink sink)
      : providers_(std::move(providers)), sink_(std::move(sink)) {}

  // The next bytes of the runtime's stream, cut anywhere.
  void take(Bytes bytes);

  // Call it in time order, and before taking any bytes that arrived later.
  void add(const CpuReading& reading);

  // For a stream that was cut short: writes the readings that still wait for their place.
  void finish();

  State state() const { return state_; }
  uint64_t size() const { return written_; }

  // False if there are none, or the trace's clock turned out not to be theirs.
  bool has_readings() const { return latest_reading_ns_ && !has_other_clock_; }

 private:
  struct AddedEvent {
    int64_t ticks;
    uint32_t metadata_id;
    std::vector<uint8_t> payload;
  };

  // Each returns false, and leaves `input` of no use, if the object is not all there yet or is garbled.
  bool copy_header(ByteReader& input);
  bool copy_block(ByteReader& input);
  bool garbled();

  void begin_added_events(int64_t start_ticks, int64_t ticks_per_second);
  void write_added_events(int64_t up_to_ticks);
  void write_block(Bytes opening, Bytes content);
  void flush();

  std::vector<Provider> providers_;
  Sink sink_;
  State state_ = State::before_header;
  std::string input_;  // the start of an object
  ByteWriter output_;
  uint64_t written_ = 0;
  uint64_t input_offset_ = 0;
  std::deque<AddedEvent> waiting_;
  uint32_t added_count_ = 0;
  std::optional<int64_t> latest_reading_ns_;
  int64_t last_block_ns_ = 0;  // about when it arrived
  bool has_other_clock_ = false;
};

}  // namespace pvanalyze::record
