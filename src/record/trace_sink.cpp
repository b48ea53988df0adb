#include "pvanalyze/record/trace_sink.h"

namespace pvanalyze::record {

std::optional<nettrace::TickRange> TraceBlock::time() const {
  if (kind == BlockKind::events) return records().declared_range();
  if (kind != BlockKind::sequence_point) return std::nullopt;
  const Ticks ticks = ByteReader(content).i64();
  return nettrace::TickRange{ticks, ticks};
}

void TraceWriter::begin(const TraceHeader& header) {
  write(nettrace::v4_file_header(header));
}

void TraceWriter::add(const TraceBlock& block) {
  write(nettrace::framed_block(block.kind, block.content, size_));
}

void TraceWriter::end(bool is_whole) {
  if (is_whole) write(ByteWriter().u8(nettrace::end_of_trace));
}

void TraceWriter::write(const ByteWriter& bytes) {
  out_(as_chars(bytes.bytes()));
  size_ += bytes.size();
}

void SinkGroup::begin(const TraceHeader& header) {
  for (TraceSink* const sink : sinks_) sink->begin(header);
}

void SinkGroup::add(const TraceBlock& block) {
  for (TraceSink* const sink : sinks_) sink->add(block);
}

void SinkGroup::end(bool is_whole) {
  for (TraceSink* const sink : sinks_) sink->end(is_whole);
}

}  // namespace pvanalyze::record
