// What is inside the blocks of version 4, for those who write or rewrite them. RecordCursor reads records.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pvanalyze/base/byte_writer.h"
#include "pvanalyze/sources/nettrace/record_header.h"
#include "pvanalyze/trace/guid.h"

namespace pvanalyze::nettrace {

// Makes the content of an event block, or of a metadata block.
class RecordWriter {
 public:
  // Of the header's flags only `marks_sorted` counts, and its payload size does not.
  void add(const RecordHeader& header, Bytes payload);
  void add_definition(Bytes definition) { add({.sequence = last_.sequence + 1}, definition); }

  size_t size() const { return records_.size(); }
  ByteWriter content() const;

 private:
  ByteWriter records_;
  RecordHeader last_;  // Its activities are the next two.
  Guid activity_;
  Guid related_activity_;
  Ticks earliest_ = latest_ticks;
  Ticks latest_ = earliest_ticks;
};

// The stacks have consecutive ids, which hold until the next sequence point.
struct StackBlock {
  uint32_t first_id = 0;
  std::vector<Bytes> stacks;  // addresses of the trace's pointer size, innermost first

  // Its stacks are views of the content. Nothing if that is damaged.
  static std::optional<StackBlock> read(Bytes content);
  ByteWriter content() const;
};

// No later event of the file is earlier than a sequence point.
struct SequencePoint {
  struct Thread {
    uint64_t capture_thread = 0;
    uint32_t sequence = 0;  // of its latest event, even if that was lost
  };

  Ticks ticks = 0;
  std::vector<Thread> threads;

  static std::optional<SequencePoint> read(Bytes content);
  ByteWriter content() const;
};

}  // namespace pvanalyze::nettrace
