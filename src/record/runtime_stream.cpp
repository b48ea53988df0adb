#include "pvanalyze/record/runtime_stream.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/limits.h"
#include "pvanalyze/sources/nettrace/block_content.h"
#include "pvanalyze/sources/nettrace/file_header.h"
#include "pvanalyze/trace/event_feed.h"

namespace pvanalyze::record {
namespace {

constexpr size_t largest_live_block = size_t{64} << 20;  // The runtime's are about 100 KB.

// Whether the bytes, of which there may be too few, agree with what is expected.
bool may_begin_with(Bytes bytes, std::string_view expected) {
  return expected.starts_with(as_chars(bytes).substr(0, expected.size()));
}

}  // namespace

void StreamSplitter::take(Bytes bytes, TraceSink& sink) {
  if (state_ >= State::complete) return;
  unused_ += as_chars(bytes);
  Bytes rest = as_bytes(std::string_view(unused_));
  while (!rest.empty() && state_ < State::complete) {
    const size_t used = state_ == State::before_header ? split_header(rest, sink) : split_block(rest, sink);
    if (used == 0) break;
    offset_ += used;
    rest = rest.subspan(used);
  }
  unused_.erase(0, unused_.size() - rest.size());
}

size_t StreamSplitter::split_header(Bytes rest, TraceSink& sink) {
  std::optional<nettrace::FileHeader> header;
  try {
    if (!may_begin_with(rest, nettrace::v4_signature)) throw InputError("another format");
    header = nettrace::parse_file_header(rest);
  } catch (const InputError&) {
    state_ = State::garbled;
  }
  if (!header) return 0;
  state_ = State::in_blocks;
  sink.begin(header->trace);
  return header->first_block;
}

size_t StreamSplitter::split_block(Bytes rest, TraceSink& sink) {
  using nettrace::Framing;
  if (rest.front() == nettrace::end_of_trace) {
    state_ = State::complete;
    return 1;
  }
  const Framing block = nettrace::find_block(rest, offset_, nettrace::Dialect::v4);
  if (block.state == Framing::State::incomplete && block.size <= largest_live_block) return 0;
  if (block.kind == BlockKind::damaged) {
    state_ = State::garbled;
    return 0;
  }
  sink.add({block.kind, block.content});
  return block.size;
}

void BlockEvents::add(const TraceBlock& block) {
  if (block.kind == BlockKind::metadata) {
    for (auto& [id, type] : block.definitions()) define(id, std::move(type));
  } else if (block.kind == BlockKind::events) {
    for (nettrace::RecordCursor cursor = block.records(); cursor.next();)
      dispatch(cursor.header(), cursor.payload());
  } else if (block.kind == BlockKind::sequence_point) {
    const std::optional<nettrace::SequencePoint> point = nettrace::SequencePoint::read(block.content);
    if (!point) return;
    complete_until_ = std::max(complete_until_, point->ticks);
    for (const auto& [thread, sequence] : point->threads) threads_.saw_number(thread, sequence);
  }
}

void BlockEvents::define(uint32_t id, EventType type) {
  if (types_.size() >= limits::event_types || types_.contains(id)) return;
  type.pointer_size = header_.pointer_size;
  types_[id] = &EventFeed(events_).define(std::move(type));
}

void BlockEvents::dispatch(const nettrace::RecordHeader& record, Bytes payload) {
  threads_.saw_events(record.capture_thread, record.sequence, record.sequence);
  if (record.is_sorted()) complete_until_ = std::max(complete_until_, record.ticks);
  const auto type = types_.find(record.metadata_id);
  if (type == types_.end()) return;
  EventFeed(events_).dispatch({.type = type->second,
                               .ticks = record.ticks,
                               .time_ms = header_.clock.to_ms(record.ticks),
                               .process = header_.process.value_or(no_process),
                               .thread = static_cast<ThreadId>(record.thread),
                               .payload = payload});
}

}  // namespace pvanalyze::record
