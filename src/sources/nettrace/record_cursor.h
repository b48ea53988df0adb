// Walks the records of an event block, or of a metadata block before version 6. Every pass spends most of
// its time here, so it is all inline.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "file_header.h"
#include "pvanalyze/base/prefetch.h"

namespace pvanalyze::nettrace {

struct TickRange {
  Ticks first = 0;
  Ticks last = 0;
};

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

class RecordCursor {
 public:
  RecordCursor(Bytes block, Dialect dialect) : reader_(block), is_v6_(dialect == Dialect::v6) {
    const uint16_t header_size = reader_.u16();
    compressed_ = (reader_.u16() & 1) != 0;
    declared_.first = reader_.i64();
    declared_.last = reader_.i64();
    constexpr size_t size_read = 20;
    if (header_size < size_read) reader_.fail();
    reader_.skip(header_size - size_read);
  }

  // The bounds that the block gives for its timestamps. Some writers leave them zero.
  std::optional<TickRange> declared_range() const {
    if (!reader_.ok() || declared_.last == 0 || declared_.first > declared_.last) return std::nullopt;
    return declared_;
  }

  // False at the end of the block, or where it stops making sense; `ok` tells which.
  [[gnu::always_inline]] bool next() {
    if (reader_.empty()) return false;
    if (compressed_) [[likely]] {
      read_compressed();
    } else {
      read_plain();
    }
    return reader_.ok();
  }

  // Goes on as `next` would, for as long as the records are ordinary, which nearly all are: earlier than
  // `until_ticks`, with no flag that starts something new, and with only short numbers. It calls
  // `visit(metadata_id, payload)` for each. The header's sequence is right only afterwards.
  template <class Visitor>
  [[gnu::always_inline]] void visit_ordinary_records(Ticks until_ticks, Visitor visit) {
    const Bytes rest = reader_.rest();
    if (!compressed_ || rest.size() < longest_ordinary_record) return;
    const uint8_t* record = rest.data();
    const uint8_t* const last_start = &rest[rest.size() - longest_ordinary_record];
    const unsigned rare_flags =
        has_sequence | marks_sorted | (is_v6_ ? has_thread | has_activity | has_related_activity : 0);
    until_ticks = std::min(until_ticks, latest_ticks - longest_ordinary_step);
    if (header_.ticks >= until_ticks) return;

    // These are copies, so that they can stay in registers.
    Ordinary now{header_.metadata_id, header_.payload_size, header_.ticks};
    uint32_t sequence = header_.sequence;
    header_.flags = 0;
    while (record <= last_start && (*record & rare_flags) == 0) {
      prefetch_ahead<1024>(record);
      const uint8_t* const payload = read_ordinary(record, now);
      if (payload == nullptr || now.ticks >= until_ticks) [[unlikely]]
        break;
      header_.metadata_id = static_cast<uint32_t>(now.metadata_id);
      header_.payload_size = static_cast<uint32_t>(now.payload_size);
      header_.ticks = now.ticks;
      ++sequence;
      record = payload + now.payload_size;
      visit(now.metadata_id, Bytes(payload, now.payload_size));
    }
    header_.sequence = sequence;
    reader_.skip(static_cast<size_t>(record - rest.data()));
  }

  bool ok() const { return reader_.ok(); }
  const RecordHeader& header() const { return header_; }
  Bytes payload() const { return payload_; }

 private:
  static constexpr size_t guid_size = 16;

  // The flags, an id, a thread, a stack, a time, two activities, a size and the payload, each at its longest.
  // One check that so many bytes are left covers all reads of an ordinary record.
  static constexpr size_t longest_ordinary_payload = 0x7F;
  static constexpr size_t longest_ordinary_record =
      1 + 1 + 4 + 2 + 3 + 2 * guid_size + 1 + longest_ordinary_payload;
  static constexpr Ticks longest_ordinary_step = Ticks{1} << (3 * 7);

  struct Ordinary {
    size_t metadata_id;
    size_t payload_size;
    Ticks ticks;
  };

  // A varuint that usually has `Usual` bytes. False if it has more than `Most`.
  template <size_t Usual, size_t Most, class Number>
  [[gnu::always_inline]] static bool read_short(const uint8_t*& at, Number& number) {
    const uint8_t byte = *at++;
    if (__builtin_expect(byte < 0x80, Usual <= 1)) {
      number = byte;
      return true;
    }
    if constexpr (Most > 1) {
      if (!read_short<Usual - (Usual > 0), Most - 1>(at, number)) return false;
      number = (number << 7) + byte - 0x80;
    }
    return Most > 1;
  }

  // Returns where the payload begins, or null if the header is not ordinary. Then `next` reads the same
  // header again, and sets the same members.
  [[gnu::always_inline]] const uint8_t* read_ordinary(const uint8_t* at, Ordinary& now) {
    const size_t flags = *at++;
    if ((flags & has_metadata_id) != 0) [[likely]] {
      if (!read_short<1, 1>(at, now.metadata_id)) return nullptr;
    }
    if ((flags & has_thread) != 0) [[unlikely]] {
      if (!read_short<3, 4>(at, header_.thread)) return nullptr;
    }
    if ((flags & has_stack) != 0) [[likely]] {
      if (!read_short<1, 2>(at, header_.stack)) return nullptr;
    }
    Ticks step = 0;
    if (!read_short<2, 3>(at, step)) return nullptr;
    now.ticks += step;
    if ((flags & (has_activity | has_related_activity)) != 0) [[unlikely]] {
      if ((flags & has_activity) != 0) header_.activity = {std::exchange(at, at + guid_size), guid_size};
      if ((flags & has_related_activity) != 0)
        header_.related_activity = {std::exchange(at, at + guid_size), guid_size};
    }
    if ((flags & has_payload_size) != 0) [[likely]] {
      now.payload_size = *at++;
    }
    return now.payload_size <= longest_ordinary_payload ? at : nullptr;
  }

  uint32_t varuint32() { return static_cast<uint32_t>(reader_.varuint()); }

  // The hints let the usual header run through without a jump.
  [[gnu::always_inline]] void read_compressed() {
    header_.flags = reader_.u8();
    if (header_.has(has_metadata_id)) [[likely]] {
      header_.metadata_id = varuint32();
    }
    if (header_.has(has_sequence | has_thread)) [[unlikely]] {
      read_threads();
    }
    ++header_.sequence;
    if (header_.has(has_stack)) [[likely]] {
      header_.stack = varuint32();
    }
    // The delta wraps: time steps back when the capture thread changes.
    header_.ticks = static_cast<Ticks>(static_cast<uint64_t>(header_.ticks) + reader_.wide_varuint());
    if (header_.has(has_activity | has_related_activity)) [[unlikely]] {
      read_activities();
    }
    if (header_.has(has_payload_size)) [[likely]] {
      header_.payload_size = varuint32();
    }
    payload_ = reader_.bytes(header_.payload_size);
  }

  [[gnu::always_inline]] void read_threads() {
    if (header_.has(has_sequence)) {
      header_.sequence += varuint32();
      header_.capture_thread = reader_.varuint();
      header_.processor = varuint32();
    }
    if (header_.has(has_thread)) header_.thread = reader_.varuint();
  }

  [[gnu::always_inline]] void read_activities() {
    if (is_v6_) [[unlikely]] {
      if (header_.has(has_activity)) header_.labels = varuint32();
      return;
    }
    if (header_.has(has_activity)) header_.activity = reader_.bytes(guid_size);
    if (header_.has(has_related_activity)) header_.related_activity = reader_.bytes(guid_size);
  }

  [[gnu::always_inline]] void read_plain() {
    const uint32_t size = reader_.u32();
    ByteReader record(reader_.bytes(size));
    const uint32_t id_and_flag = record.u32();
    header_.metadata_id = id_and_flag & 0x7FFFFFFF;
    // The format's description and its reference reader disagree on what the top bit means. Promising no
    // order is right under both.
    header_.flags = has_sequence;
    header_.sequence = record.u32();
    header_.thread = record.u64();
    header_.capture_thread = record.u64();
    header_.processor = record.u32();
    header_.stack = record.u32();
    header_.ticks = record.i64();
    if (is_v6_) {
      header_.labels = record.u32();
    } else {
      header_.activity = record.bytes(guid_size);
      header_.related_activity = record.bytes(guid_size);
    }
    payload_ = record.bytes(record.u32());
    if (!is_v6_) reader_.skip(std::min<size_t>((4 - size % 4) % 4, reader_.remaining()));
    if (!record.ok()) reader_.fail();
  }

  ByteReader reader_;
  bool is_v6_;
  bool compressed_ = false;
  TickRange declared_;
  RecordHeader header_;
  Bytes payload_;
};

}  // namespace pvanalyze::nettrace
