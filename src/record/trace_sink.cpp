#include "pvanalyze/record/trace_sink.h"

#include "pvanalyze/base/errors.h"
#include "pvanalyze/sources/nettrace/metadata.h"

namespace pvanalyze::record {

std::optional<nettrace::TickRange> TraceBlock::time() const {
  if (kind == BlockKind::events) return records().declared_range();
  if (kind != BlockKind::sequence_point) return std::nullopt;
  const Ticks ticks = ByteReader(content).i64();
  return nettrace::TickRange{ticks, ticks};
}

std::vector<std::pair<uint32_t, EventType>> TraceBlock::definitions() const {
  std::vector<std::pair<uint32_t, EventType>> types;
  for (nettrace::RecordCursor cursor = records(); cursor.next();) {
    ByteReader reader(cursor.payload());
    const uint32_t id = nettrace::read_metadata_id(reader, nettrace::Dialect::v4);
    try {
      if (std::optional<EventType> type = nettrace::read_v4_definition(reader))
        types.emplace_back(id, std::move(*type));
    } catch (const InputError&) {
      continue;
    }
  }
  return types;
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
