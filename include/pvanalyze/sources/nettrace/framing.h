// How blocks lie in a file, for reading and for writing. What is written is always version 4.
#pragma once

#include <optional>
#include <string_view>

#include "pvanalyze/base/byte_writer.h"

namespace pvanalyze::nettrace {

// No file says "5": that is version 4 with optional tags in its metadata.
enum class Dialect : uint8_t { netperf, v4, v6 };

enum class BlockKind : uint8_t {
  events,
  metadata,
  stacks,
  sequence_point,
  threads,
  removed_threads,
  labels,
  unknown,  // from a later minor version, and safe to pass over
  damaged,
};

// Before version 6, the header and each block is an "object" that begins with its version and name.
struct ObjectStart {
  uint32_t version = 0;
  uint32_t minimum_reader_version = 0;
  std::string_view name;
};

inline constexpr std::string_view v4_signature{"Nettrace\x14\0\0\0!FastSerialization.1", 32};
inline constexpr uint8_t end_of_object = 0x06;
inline constexpr uint8_t end_of_trace = 0x01;

std::string_view object_opening(Dialect dialect);

// Nothing if the bytes are no object. The reader fails only if they run out.
std::optional<ObjectStart> read_object_start(ByteReader& reader, Dialect dialect);
void write_object_start(ByteWriter& out, const ObjectStart& start);

// A block, as far as the bytes at hand tell.
struct Framing {
  enum class State : uint8_t { whole, incomplete, no_block };

  State state = State::no_block;
  size_t size = 0;  // with all that surrounds the content; of an incomplete block, the least that it can be
  BlockKind kind = BlockKind::damaged;
  Bytes content;
};

// The bytes lie at `offset` in their trace.
Framing find_block(Bytes ahead, uint64_t offset, Dialect dialect);

// The block will lie at `offset` in its trace. It is one of the first four kinds.
ByteWriter framed_block(BlockKind kind, Bytes content, uint64_t offset);

}  // namespace pvanalyze::nettrace
