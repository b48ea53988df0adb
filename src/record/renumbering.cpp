#include "pvanalyze/record/renumbering.h"

#include "pvanalyze/sources/nettrace/block_content.h"

namespace pvanalyze::record {
namespace {

// The numbers wrap.
bool is_after(uint32_t number, uint32_t other) {
  return static_cast<int32_t>(number - other) > 0;
}

}  // namespace

// A number that does not rise is that of a new thread, which has taken over the id.
Renumbering::Thread& Renumbering::thread_at(const nettrace::RecordHeader& record) {
  Thread& thread = threads_[record.capture_thread];
  if (!is_after(record.sequence, thread.latest)) thread.dropped = 0;
  thread.latest = record.sequence;
  return thread;
}

void Renumbering::drop_oldest(const TraceBlock& block) {
  if (block.kind == BlockKind::events) {
    for (nettrace::RecordCursor cursor = block.records(); cursor.next();)
      thread_at(cursor.header()).dropped = cursor.header().sequence;
  } else if (block.kind == BlockKind::sequence_point) {
    const auto point = nettrace::SequencePoint::read(block.content).value_or(nettrace::SequencePoint());
    for (const auto& [id, sequence] : point.threads) {
      if (is_after(sequence, threads_[id].latest)) threads_[id] = {sequence, sequence};
    }
  }
}

void Renumbering::drop(const nettrace::RecordHeader& record) {
  ++thread_at(record).dropped;
}

nettrace::RecordHeader Renumbering::keep(nettrace::RecordHeader record) {
  record.sequence -= thread_at(record).dropped;
  return record;
}

void Renumbering::keep(const TraceBlock& block, TraceSink& sink) {
  if (block.kind == BlockKind::events) {
    nettrace::RecordWriter records;
    for (nettrace::RecordCursor cursor = block.records(); cursor.next();)
      records.add(keep(cursor.header()), cursor.payload());
    if (records.size() > 0) sink.add({block.kind, records.content().bytes()});
    return;
  }
  std::optional<nettrace::SequencePoint> point;
  if (block.kind == BlockKind::sequence_point) point = nettrace::SequencePoint::read(block.content);
  if (!point) return sink.add(block);
  for (auto& [id, sequence] : point->threads) {
    const Thread& thread = threads_[id];
    if (!is_after(thread.latest, sequence)) sequence -= thread.dropped;
  }
  sink.add({block.kind, point->content().bytes()});
}

}  // namespace pvanalyze::record
