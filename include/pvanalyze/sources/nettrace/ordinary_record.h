// Reads the compressed headers that nearly all records have: those with only short numbers. They need one
// check of the bytes that are left, where RecordCursor::next makes one for each byte.
#pragma once

#include <utility>

#include "pvanalyze/sources/nettrace/record_header.h"

namespace pvanalyze::nettrace {

// The members that each record needs. They are copies, so that a loop can keep them in registers.
struct OrdinaryRecord {
  size_t metadata_id;
  size_t payload_size;
  Ticks ticks;

  // The flags, an id, a thread, a stack, a time, two activities, a size and the payload, each at its longest.
  static constexpr size_t longest_payload = 0x7F;
  static constexpr size_t longest = 1 + 1 + 4 + 2 + 3 + 2 * guid_size + 1 + longest_payload;
  static constexpr Ticks longest_step = Ticks{1} << (3 * 7);

  // At least `longest` bytes must follow `at`, and its flags must not have a sequence or a label list.
  // Returns where the payload begins, or null if the record is not ordinary. The members of `header` that it
  // has set by then are those that a full reading of the same record sets too.
  [[gnu::always_inline]] const uint8_t* read(const uint8_t* at, RecordHeader& header) {
    const size_t flags = *at++;
    if ((flags & has_metadata_id) != 0) [[likely]] {
      if (!read_short<1, 1>(at, metadata_id)) return nullptr;
    }
    if ((flags & has_thread) != 0) [[unlikely]] {
      if (!read_short<3, 4>(at, header.thread)) return nullptr;
    }
    if ((flags & has_stack) != 0) [[likely]] {
      if (!read_short<1, 2>(at, header.stack)) return nullptr;
    }
    Ticks step = 0;
    if (!read_short<2, 3>(at, step)) return nullptr;
    ticks += step;
    if ((flags & (has_activity | has_related_activity)) != 0) [[unlikely]] {
      if ((flags & has_activity) != 0) header.activity = take_guid(at);
      if ((flags & has_related_activity) != 0) header.related_activity = take_guid(at);
    }
    if ((flags & has_payload_size) != 0) [[likely]] {
      payload_size = *at++;
    }
    return payload_size <= longest_payload ? at : nullptr;
  }

 private:
  static Bytes take_guid(const uint8_t*& at) { return {std::exchange(at, at + guid_size), guid_size}; }

  // A varuint that usually has `Usual` bytes. False if it has more than `Most`.
  template <int Usual, int Most, class Number>
  [[gnu::always_inline]] static bool read_short(const uint8_t*& at, Number& number) {
    const uint8_t byte = *at++;
    if (__builtin_expect(byte < 0x80, Usual <= 1)) {
      number = byte;
      return true;
    }
    if constexpr (Most > 1) {
      if (!read_short<Usual - 1, Most - 1>(at, number)) return false;
      number = (number << 7) + byte - 0x80;
    }
    return Most > 1;
  }
};

}  // namespace pvanalyze::nettrace
