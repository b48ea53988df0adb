// The header of a record in an event block.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pvanalyze/base/byte_reader.h"
#include "pvanalyze/trace/clock.h"

namespace pvanalyze::nettrace {

inline constexpr size_t guid_size = 16;

// The first byte of a compressed header, which says what members follow.
enum RecordFlag : uint8_t {
  has_metadata_id = 0x01,
  has_sequence = 0x02,
  has_thread = 0x04,
  has_stack = 0x08,
  has_activity = 0x10,  // a label list in version 6
  has_related_activity = 0x20,
  marks_sorted = 0x40,
  has_payload_size = 0x80,
};

// A compressed header says only what changed, so every member carries over from record to record.
struct RecordHeader {
  uint32_t metadata_id = 0;
  uint32_t sequence = 0;
  uint64_t capture_thread = 0;  // wrote the record; `thread` is the one it is about
  uint64_t thread = 0;
  uint32_t stack = 0;
  uint32_t labels = 0;
  Ticks ticks = 0;
  uint32_t payload_size = 0;
  uint32_t processor = 0;
  Bytes activity;  // in the block; empty stands for zero
  Bytes related_activity;
  uint8_t flags = 0;

  bool has(int any_of) const { return (flags & any_of) != 0; }
  // No later record of the file is earlier.
  bool is_sorted() const { return has(marks_sorted); }
};

}  // namespace pvanalyze::nettrace
