// Walks the records of an event block, or of a metadata block before version 6. Every pass spends most of
// its time here, so it is all inline.
#pragma once

#include <algorithm>
#include <optional>

#include "pvanalyze/base/prefetch.h"
#include "pvanalyze/sources/nettrace/file_header.h"
#include "pvanalyze/sources/nettrace/ordinary_record.h"

namespace pvanalyze::nettrace {

struct TickRange {
  Ticks first = 0;
  Ticks last = 0;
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
    if (!compressed_ || rest.size() < OrdinaryRecord::longest) return;
    const uint8_t* record = rest.data();
    const uint8_t* const last_start = &rest[rest.size() - OrdinaryRecord::longest];
    const unsigned rare_flags =
        has_sequence | marks_sorted | (is_v6_ ? has_thread | has_activity | has_related_activity : 0);
    until_ticks = std::min(until_ticks, latest_ticks - OrdinaryRecord::longest_step);
    if (header_.ticks >= until_ticks) return;

    OrdinaryRecord now{header_.metadata_id, header_.payload_size, header_.ticks};
    uint32_t sequence = header_.sequence;
    header_.flags = 0;
    while (record <= last_start && (*record & rare_flags) == 0) {
      prefetch_ahead<1024>(record);
      const uint8_t* const payload = now.read(record, header_);
      if (payload == nullptr || now.ticks >= until_ticks) [[unlikely]] {
        break;
      }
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
