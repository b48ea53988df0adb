// The records of the kernel's StackWalk group, which bring the stacks of other events in pieces.
//
// A stack has a kernel half and a user half, innermost frame first. The kernel half comes at once. The user
// half is taken only when the thread leaves the kernel, and then completes every event of that thread that
// waits for one. Either half may be a key, which is defined after its uses, when it leaves the kernel's
// cache, and is then reused.
#pragma once

#include <algorithm>

#include "pvanalyze/base/hash.h"
#include "pvanalyze/base/limits.h"
#include "pvanalyze/trace/event_source.h"
#include "record.h"

namespace pvanalyze::etl {

// How long an event is held for the pieces of its stack. A first pass finds those that come later.
inline Ticks stack_wait_ticks(const Clock& clock) {
  return clock.ticks_per_second / 50;
}

inline bool is_later_than(Ticks ticks, Ticks start, Ticks wait) {
  return ticks > start &&
         static_cast<uint64_t>(ticks) - static_cast<uint64_t>(start) > static_cast<uint64_t>(wait);
}

enum class Half : uint8_t { kernel, user, both };

struct Addresses {
  Bytes bytes;
  uint8_t pointer_size = 8;

  // Two halves and a sample's own address stay within the limit on a stack's depth.
  static Addresses in(Bytes bytes, uint8_t pointer_size) {
    const size_t whole = bytes.size() & ~(pointer_size - size_t{1});
    return {bytes.first(std::min(whole, (limits::stack_frames / 2 - 1) * pointer_size)), pointer_size};
  }

  [[gnu::always_inline]] Half half(const TraceHeader& header) const {
    if (bytes.empty()) return Half::both;
    const uint64_t kernel_start = header.pointer_size == 4 ? 0x80000000 : 0xFFFF000000000000;
    if (ByteReader(bytes.last(pointer_size)).unsigned_of(pointer_size) >= kernel_start) return Half::kernel;
    return ByteReader(bytes).unsigned_of(pointer_size) < kernel_start ? Half::user : Half::both;
  }
};

// The two halves have their own keys.
struct StackKey {
  uint64_t value = 0;
  bool is_kernel = false;

  bool operator==(const StackKey&) const = default;
  size_t hash() const { return hash_of(value); }
};

struct KeyDefinition {
  StackKey key;
  Addresses addresses;

  static KeyDefinition from(const Record& record, const TraceHeader& header) {
    ByteReader reader(record.payload);
    const uint64_t value = reader.unsigned_of(record.pointer_size);
    const Addresses addresses = Addresses::in(reader.rest(), record.pointer_size);
    return {{value, addresses.half(header) == Half::kernel}, addresses};
  }
};

struct StackPiece {
  enum : uint8_t { addresses_opcode = 32, kernel_key_opcode = 37, user_key_opcode = 38 };

  Ticks event_ticks = 0;
  uint32_t process = unknown_id;
  uint32_t thread = unknown_id;
  Half half = Half::both;
  bool has_key = false;  // in place of addresses
  uint64_t key_value = 0;
  Addresses addresses;

  StackKey key() const { return {key_value, half == Half::kernel}; }

  // These take a record of the StackWalk group.
  [[gnu::always_inline]] static bool is_one(const Record& record) {
    return record.opcode == addresses_opcode || record.opcode == kernel_key_opcode ||
           record.opcode == user_key_opcode;
  }

  [[gnu::always_inline]] static StackPiece from(const Record& record, const TraceHeader& header) {
    ByteReader reader(record.payload);
    StackPiece piece{reader.i64(), reader.u32(), reader.u32()};
    piece.has_key = record.opcode != addresses_opcode;
    if (piece.has_key) {
      piece.key_value = record.pointer_size == 8 ? reader.u64() : reader.u32();
      piece.half = record.opcode == kernel_key_opcode ? Half::kernel : Half::user;
    } else {
      piece.addresses = Addresses::in(reader.rest(), record.pointer_size);
      piece.half = piece.addresses.half(header);
    }
    return piece;
  }
};

}  // namespace pvanalyze::etl
