// The records in a buffer: one event each, after one of five kinds of header. Views point into the buffer.
#pragma once

#include <algorithm>
#include <array>

#include "pvanalyze/base/byte_reader.h"
#include "pvanalyze/trace/clock.h"
#include "pvanalyze/trace/guid.h"

namespace pvanalyze::etl {

inline constexpr uint32_t unknown_id = 0xFFFFFFFF;
inline constexpr size_t modern_header_size = 80;
inline constexpr uint16_t manifest_id = 0xFFFE;

// How a record says what kind of event it is.
enum class Family : uint8_t {
  kernel,   // by a group and an opcode
  classic,  // by a GUID and an opcode
  modern,   // by a provider's GUID and an id
  driver,   // not at all: it is a driver's WPP message, and no event
};

// The items between a modern header and its payload.
struct ExtendedData {
  Bytes related_activity;
  Bytes schema;    // TraceLogging's description of the event
  Bytes provider;  // and of its provider
  Bytes stack;
  uint8_t stack_pointer_size = 8;
  bool is_half_stack = false;  // the kernel's or the user's half; another event has the other one
};

struct Record {
  Family family = Family::driver;
  uint8_t pointer_size = 8;  // a 32-bit process writes 32-bit events into a 64-bit file
  uint8_t opcode = 0;
  uint16_t version = 0;
  uint16_t id = 0;           // the kernel's group, or a modern event's id
  uint64_t kernel_type = 0;  // of the kernel's records: all of the above in one number, which is never 0
  uint32_t thread = unknown_id;
  uint32_t process = unknown_id;
  Ticks ticks = 0;
  Bytes payload;
  Bytes details;  // all before the payload, unless it is the kernel's

  Guid guid() const { return guid_at(24); }
  Guid activity() const { return family == Family::modern ? guid_at(64) : Guid(); }
  bool has_extended_data() const { return family == Family::modern && details.size() > modern_header_size; }
  ExtendedData extended_data() const;
  bool is_plain_text() const { return family == Family::modern && (details[4] & 0x4) != 0; }

 private:
  Guid guid_at(size_t offset) const {
    return details.size() < offset ? Guid() : Guid::from(details.subspan(offset));
  }
};

// For a record that is not the kernel's, and has its family. False if it is damaged.
bool read_other_record(Bytes bytes, size_t header_size, Record& record);

// The kinds of header, from the third byte of a record.
struct HeaderKind {
  Family family = Family::driver;
  uint8_t size = 0;  // 0 for a kind that does not exist
  uint8_t pointer_size = 0;
};

inline constexpr std::array<HeaderKind, 0x16> header_kinds = [] {
  std::array<HeaderKind, 0x16> kinds{};
  const auto add = [&kinds](size_t narrow, size_t wide, Family family, uint8_t size) {
    kinds[narrow] = {family, size, 4};
    kinds[wide] = {family, size, 8};
  };
  add(0x01, 0x02, Family::kernel, 32);   // system
  add(0x03, 0x04, Family::kernel, 24);   // compact: without CPU times
  add(0x10, 0x11, Family::kernel, 16);   // perfinfo: without thread and process too
  add(0x0A, 0x14, Family::classic, 48);  // classic
  add(0x0B, 0x15, Family::classic, 72);  // instance
  add(0x12, 0x13, Family::modern, modern_header_size);
  return kinds;
}();

// From the first four bytes of a record.
inline HeaderKind header_kind_of(uint32_t first) {
  const uint32_t number = first >> 16 & 0xFF;
  if (first >> 30 == 3 && number < header_kinds.size()) [[likely]] {
    return header_kinds[number];
  }
  return first >> 24 == 0x90 ? HeaderKind{Family::driver, 8, 8} : HeaderKind();
}

// Steps through the records of one buffer. A bad record spoils the rest.
class RecordReader {
 public:
  explicit RecordReader(Bytes records) : records_(records) {}

  bool is_damaged() const { return damaged_; }
  size_t offset() const { return offset_; }  // of the next record

  // Takes the next record only if it is sound, has a perfinfo header and no counters, as most records of a
  // profile do. Try this first in a hot loop: without the other cases, the record can stay in registers.
  [[gnu::always_inline]] bool next_if_perfinfo(Record& record) {
    constexpr size_t header_size = 16;
    if (offset_ + header_size > records_.size()) return false;
    const uint8_t* const start = records_.data() + offset_;
    ByteReader reader({start, header_size});
    const uint64_t first = reader.u64();
    const size_t size = first >> 32 & 0xFFFF;
    if ((first & 0xFFFEFF00) != 0xC0100000 || size < header_size || offset_ + size > records_.size())
      return false;
    record.family = Family::kernel;
    record.pointer_size = (first & 0x10000) != 0 ? 8 : 4;
    read_kernel_type(first, record);
    record.thread = unknown_id;
    record.process = unknown_id;
    record.ticks = reader.i64();
    record.payload = {start + header_size, size - header_size};
    record.details = {};
    step_over(size);
    return true;
  }

  // False at the end and at damage.
  [[gnu::always_inline]] bool next(Record& record) {
    constexpr uint32_t filler = 0xFFFFFFFF;
    if (offset_ >= records_.size()) return false;
    const Bytes rest = records_.subspan(offset_);
    ByteReader start(rest);
    const uint32_t first = start.u32();
    if (first == filler) return false;

    const HeaderKind kind = header_kind_of(first);
    const size_t size = kind.family == Family::kernel ? start.u16() : first & 0xFFFF;
    damaged_ = kind.size == 0 || size < kind.size || size > rest.size();
    if (damaged_) return false;
    record.family = kind.family;
    record.pointer_size = kind.pointer_size;
    const Bytes bytes = rest.first(size);
    damaged_ = !(kind.family == Family::kernel ? read_kernel_record(bytes, kind.size, record)
                                               : read_other_record(bytes, kind.size, record));
    step_over(size);
    return !damaged_;
  }

 private:
  void step_over(size_t size) { offset_ += (size + 7) & ~size_t{7}; }

  static void read_kernel_type(uint64_t first, Record& record) {
    record.version = first & 0xFF;
    record.opcode = first >> 48 & 0xFF;
    record.id = static_cast<uint16_t>(first >> 56);
    record.kernel_type = first & 0xFFFF'0000'00FF'00FF;
  }

  static bool read_kernel_record(Bytes bytes, size_t header_size, Record& record) {
    ByteReader reader(bytes);
    const uint64_t first = reader.u64();
    const uint64_t ids = header_size > 16 ? reader.u64() : ~uint64_t{0};
    read_kernel_type(first, record);
    record.thread = static_cast<uint32_t>(ids);
    record.process = static_cast<uint32_t>(ids >> 32);
    record.ticks = reader.i64();
    record.details = {};
    const size_t hardware_counters = (first >> 8 & 7) + (first >> 15 & 1);
    const size_t payload_offset = header_size + 8 * hardware_counters;
    if (payload_offset > bytes.size()) return false;
    record.payload = bytes.subspan(payload_offset);
    return true;
  }

  Bytes records_;
  size_t offset_ = 0;  // past the end if the last record lacks its padding
  bool damaged_ = false;
};

}  // namespace pvanalyze::etl
