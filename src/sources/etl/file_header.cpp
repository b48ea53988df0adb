#include "file_header.h"

#include <algorithm>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/sources/etl/reader.h"
#include "record.h"
#include "traits.h"

namespace pvanalyze::etl {
namespace {

template <class Number>
Number number_at(Bytes bytes, size_t offset) {
  ByteReader reader(bytes);
  reader.skip(offset);
  return reader.read<Number>();
}

int64_t rate_of_clock(uint32_t clock, int64_t counter_rate, uint32_t megahertz) {
  enum : uint32_t { system_time = 2, cpu_cycles = 3 };
  if (clock == system_time) return WallTime::units_per_second;
  return clock == cpu_cycles ? int64_t{megahertz} * 1'000'000 : counter_rate;
}

// A circular file holds all that were written until it is full. It may wrap one buffer short of its size.
uint32_t buffers_in_circle(uint32_t written, uint64_t most_bytes, uint32_t buffer_bytes) {
  const uint64_t room = most_bytes / std::max(buffer_bytes, 1U);
  return written < room ? written : static_cast<uint32_t>(std::max<uint64_t>(room, 1) - 1);
}

}  // namespace

bool is_etl(Bytes start) {
  constexpr uint16_t header_buffer = 4;
  const auto kind = number_at<uint16_t>(start, buffer_header_size + 2);
  return start.size() >= signature_bytes && number_at<uint16_t>(start, 54) == header_buffer &&
         (kind == 0xC001 || kind == 0xC002) && number_at<uint16_t>(start, buffer_header_size + 6) == 0;
}

FileHeader read_file_header(Bytes file) {
  constexpr uint32_t circular_mode = 0x2;
  constexpr uint32_t size_in_kib_mode = 0x2000;
  constexpr uint32_t compressed_mode = 0x4000000;
  Record record;
  if (!is_etl(file) || !RecordReader(file.subspan(buffer_header_size)).next(record)) {
    throw InputError("it is an ETL file whose header is truncated or damaged, so its events have no times");
  }
  const auto u32_at = [&record](size_t offset) { return number_at<uint32_t>(record.payload, offset); };

  FileHeader header;
  if ((u32_at(32) & compressed_mode) != 0) header.compression = number_at<uint16_t>(file, 44);
  header.buffers_kept = u32_at(36);
  if ((u32_at(32) & circular_mode) != 0) {
    const uint64_t most_bytes = uint64_t{u32_at(28)} << ((u32_at(32) & size_in_kib_mode) != 0 ? 10 : 20);
    header.buffers_kept = buffers_in_circle(header.buffers_kept, most_bytes, u32_at(0));
  }
  header.events_lost = u32_at(48);
  header.trace.cpu_count = u32_at(12);
  header.trace.pointer_size = u32_at(44) == 4 ? 4 : 8;
  header.trace.sampling_interval_ms = 1;  // unless an event says otherwise
  header.trace.traits = traits_of_etw();

  ByteReader times(record.payload);
  // Two pointers, the time zone and the boot time come first.
  times.skip(header.trace.pointer_size == 4 ? 248 : 256);
  const int64_t counter_rate = times.i64();
  Clock& clock = header.trace.clock;
  const int64_t start = times.i64();
  clock.start_time = WallTime::from_file_time(start - start % 10'000);
  clock.start_ticks = record.ticks;
  clock.ticks_per_second = rate_of_clock(times.u32(), counter_rate, u32_at(52));
  header.buffers_lost = times.u32();
  if (!times.ok() || clock.ticks_per_second <= 0) {
    throw InputError("it is an ETL file whose header is damaged, so its events have no times");
  }
  return header;
}

}  // namespace pvanalyze::etl
