#include "pvanalyze/sources/nettrace/block_content.h"

#include <algorithm>
#include <utility>

namespace pvanalyze::nettrace {
namespace {

// Returns whether it has changed.
bool update_activity(Guid& current, Bytes bytes) {
  const Guid next = bytes.empty() ? Guid() : Guid::from(bytes);
  return std::exchange(current, next) != next;
}

Bytes bytes_of_guid(const Guid& guid) {
  return {reinterpret_cast<const uint8_t*>(&guid), guid_size};
}

}  // namespace

void RecordWriter::add(const RecordHeader& header, Bytes payload) {
  const uint32_t skipped = header.sequence - last_.sequence - 1;
  RecordHeader next = header;
  next.payload_size = static_cast<uint32_t>(payload.size());
  next.flags &= marks_sorted;
  if (next.metadata_id != last_.metadata_id) next.flags |= has_metadata_id;
  if (skipped != 0 || next.capture_thread != last_.capture_thread || next.processor != last_.processor)
    next.flags |= has_sequence;
  if (next.thread != last_.thread) next.flags |= has_thread;
  if (next.stack != last_.stack) next.flags |= has_stack;
  if (update_activity(activity_, next.activity)) next.flags |= has_activity;
  if (update_activity(related_activity_, next.related_activity)) next.flags |= has_related_activity;
  if (next.payload_size != last_.payload_size) next.flags |= has_payload_size;

  records_.u8(next.flags);
  if (next.has(has_metadata_id)) records_.varuint(next.metadata_id);
  if (next.has(has_sequence)) records_.varuint(skipped).varuint(next.capture_thread).varuint(next.processor);
  if (next.has(has_thread)) records_.varuint(next.thread);
  if (next.has(has_stack)) records_.varuint(next.stack);
  records_.varuint(static_cast<uint64_t>(next.ticks) - static_cast<uint64_t>(last_.ticks));
  if (next.has(has_activity)) records_.raw(bytes_of_guid(activity_));
  if (next.has(has_related_activity)) records_.raw(bytes_of_guid(related_activity_));
  if (next.has(has_payload_size)) records_.varuint(next.payload_size);
  records_.raw(payload);

  last_ = next;
  earliest_ = std::min(earliest_, next.ticks);
  latest_ = std::max(latest_, next.ticks);
}

ByteWriter RecordWriter::content() const {
  constexpr uint16_t header_size = 20;
  constexpr uint16_t is_compressed = 1;
  ByteWriter out;
  out.u16(header_size).u16(is_compressed).i64(earliest_).i64(latest_).raw(records_.bytes());
  return out;
}

// A stack's id is its place in the block, so after one wrong size all would be another's. Zeros pass for
// empty stacks, and show only in that the count is reached before the end. So a block is used whole or not at
// all.
std::optional<StackBlock> StackBlock::read(Bytes content) {
  ByteReader reader(content);
  StackBlock block{reader.u32()};
  block.stacks.resize(reader.backed_count(reader.u32(), sizeof(uint32_t)));
  for (Bytes& addresses : block.stacks) addresses = reader.bytes(reader.u32());
  if (!reader.ok() || !reader.empty()) return std::nullopt;
  return block;
}

ByteWriter StackBlock::content() const {
  ByteWriter out;
  out.u32(first_id).u32(static_cast<uint32_t>(stacks.size()));
  for (const Bytes addresses : stacks) out.u32(static_cast<uint32_t>(addresses.size())).raw(addresses);
  return out;
}

std::optional<SequencePoint> SequencePoint::read(Bytes content) {
  ByteReader reader(content);
  SequencePoint point{reader.i64()};
  point.threads.resize(reader.backed_count(reader.u32(), sizeof(uint64_t) + sizeof(uint32_t)));
  for (Thread& thread : point.threads) thread = {reader.u64(), reader.u32()};
  if (!reader.ok()) return std::nullopt;
  return point;
}

ByteWriter SequencePoint::content() const {
  ByteWriter out;
  out.i64(ticks).u32(static_cast<uint32_t>(threads.size()));
  for (const Thread& thread : threads) out.u64(thread.capture_thread).u32(thread.sequence);
  return out;
}

}  // namespace pvanalyze::nettrace
