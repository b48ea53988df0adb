// Where a recording goes: a header, whole blocks of nettrace version 4, and an end. A sink may pass them on
// to another, changed or not.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "pvanalyze/base/output.h"
#include "pvanalyze/sources/nettrace/record_cursor.h"
#include "pvanalyze/trace/event.h"

namespace pvanalyze::record {

using nettrace::BlockKind;

// An event's definition and its stack are in earlier blocks. The content is valid only during the call.
struct TraceBlock {
  BlockKind kind{};
  Bytes content;

  // Only events and sequence points have one.
  std::optional<nettrace::TickRange> time() const;
  // Of a block of events or of metadata.
  nettrace::RecordCursor records() const { return {content, nettrace::Dialect::v4}; }
  // Of a block of metadata: each id and its type. A recording is worth keeping even if it has a type that
  // cannot be read, so those are passed over.
  std::vector<std::pair<uint32_t, EventType>> definitions() const;
};

class TraceSink {
 public:
  virtual ~TraceSink() = default;

  virtual void begin(const TraceHeader& header) = 0;
  virtual void add(const TraceBlock& block) = 0;
  // A trace is not whole if its stream broke off.
  virtual void end(bool is_whole) = 0;
};

// Makes the bytes of a file. It hands over a block at a time, so what has been written always opens.
class TraceWriter final : public TraceSink {
 public:
  explicit TraceWriter(Sink out) : out_(std::move(out)) {}

  void begin(const TraceHeader& header) override;
  void add(const TraceBlock& block) override;
  void end(bool is_whole) override;

  uint64_t size() const { return size_; }

 private:
  void write(const ByteWriter& bytes);

  Sink out_;
  uint64_t size_ = 0;
};

// Gives the same trace to several sinks, which must outlive it.
class SinkGroup final : public TraceSink {
 public:
  void include(TraceSink& sink) { sinks_.push_back(&sink); }

  void begin(const TraceHeader& header) override;
  void add(const TraceBlock& block) override;
  void end(bool is_whole) override;

 private:
  std::vector<TraceSink*> sinks_;
};

}  // namespace pvanalyze::record
