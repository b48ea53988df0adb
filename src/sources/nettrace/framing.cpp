#include "pvanalyze/sources/nettrace/framing.h"

#include <algorithm>
#include <array>

namespace pvanalyze::nettrace {
namespace {

constexpr uint32_t longest_object_name = 64;
constexpr uint32_t newest_block_version = 2;

// In the order of BlockKind.
constexpr auto object_names =
    std::to_array<std::string_view>({"EventBlock", "MetadataBlock", "StackBlock", "SPBlock"});

// These versions are closed, so another name is a garbled one.
BlockKind kind_of_object(const ObjectStart& start) {
  const auto place = static_cast<size_t>(std::find(object_names.begin(), object_names.end(), start.name) -
                                         object_names.begin());
  const bool is_known = place < object_names.size() && start.minimum_reader_version <= newest_block_version;
  return is_known ? static_cast<BlockKind>(place) : BlockKind::damaged;
}

BlockKind kind_of_v6_block(uint32_t code) {
  constexpr std::array kinds = {BlockKind::damaged,  BlockKind::damaged,         BlockKind::events,
                                BlockKind::metadata, BlockKind::sequence_point,  BlockKind::stacks,
                                BlockKind::threads,  BlockKind::removed_threads, BlockKind::labels};
  return code < kinds.size() ? kinds[code] : BlockKind::unknown;
}

// An object's content starts at a multiple of 4 in its trace.
size_t padding_at(uint64_t offset) {
  return (4 - offset % 4) % 4;
}

Framing find_v4_block(Bytes ahead, uint64_t offset, Dialect dialect) {
  ByteReader reader(ahead);
  const auto bytes_read = [&] { return ahead.size() - reader.remaining(); };
  const std::optional<ObjectStart> start = read_object_start(reader, dialect);
  if (!start && reader.ok()) return {};
  const uint32_t size = reader.u32();
  reader.skip(padding_at(offset + bytes_read()));
  if (!start || !reader.ok()) return {Framing::State::incomplete, ahead.size() + 1};

  const size_t whole_size = bytes_read() + size + 1;
  const Bytes content = reader.bytes(size);
  const uint8_t end = reader.u8();
  if (!reader.ok()) return {Framing::State::incomplete, whole_size};
  if (end != end_of_object) return {};
  return {Framing::State::whole, whole_size, kind_of_object(*start), content};
}

Framing find_v6_block(Bytes ahead) {
  ByteReader reader(ahead);
  const uint32_t size_and_kind = reader.u32();
  const size_t whole_size = sizeof size_and_kind + (size_and_kind & 0xFFFFFF);
  const Bytes content = reader.bytes(size_and_kind & 0xFFFFFF);
  if (!reader.ok()) return {Framing::State::incomplete, whole_size};
  if (size_and_kind >> 24 == 0) return {};
  return {Framing::State::whole, whole_size, kind_of_v6_block(size_and_kind >> 24), content};
}

}  // namespace

std::string_view object_opening(Dialect dialect) {
  return dialect == Dialect::netperf ? "\x04\x04\x01" : "\x05\x05\x01";
}

std::optional<ObjectStart> read_object_start(ByteReader& reader, Dialect dialect) {
  const std::string_view opening = object_opening(dialect);
  if (as_chars(reader.bytes(opening.size())) != opening) return std::nullopt;
  ObjectStart start;
  start.version = reader.u32();
  start.minimum_reader_version = reader.u32();
  const uint32_t name_size = reader.u32();
  if (name_size > longest_object_name) return std::nullopt;
  start.name = as_chars(reader.bytes(name_size));
  if (reader.u8() != end_of_object) return std::nullopt;
  return start;
}

void write_object_start(ByteWriter& out, const ObjectStart& start) {
  out.raw(object_opening(Dialect::v4)).u32(start.version).u32(start.minimum_reader_version);
  out.u32(static_cast<uint32_t>(start.name.size())).raw(start.name).u8(end_of_object);
}

Framing find_block(Bytes ahead, uint64_t offset, Dialect dialect) {
  return dialect == Dialect::v6 ? find_v6_block(ahead) : find_v4_block(ahead, offset, dialect);
}

ByteWriter framed_block(BlockKind kind, Bytes content, uint64_t offset) {
  ByteWriter out;
  write_object_start(
      out, {newest_block_version, newest_block_version, object_names.at(static_cast<size_t>(kind))});
  out.u32(static_cast<uint32_t>(content.size()));
  for (size_t padding = padding_at(offset + out.size()); padding > 0; --padding) out.u8(0);
  out.raw(content).u8(end_of_object);
  return out;
}

}  // namespace pvanalyze::nettrace
