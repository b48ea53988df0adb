#include "batch.h"

#include <algorithm>

#include "first_pass_filter.h"
#include "pvanalyze/schema/kernel/thread_events.h"
#include "pvanalyze/sources/etl/xpress.h"

namespace pvanalyze::etl {
namespace {

// Thread 0 also runs the work of interrupts, which is not idle.
bool is_idle_sample(const Record& record) {
  constexpr uint8_t in_dpc_or_interrupt = 0x3;
  if (record.family != Family::kernel || (uint32_t{record.id} << 8 | record.opcode) != kernel::sample.id()) {
    return false;
  }
  ByteReader reader(record.payload);
  reader.skip(record.pointer_size);
  const uint32_t thread = reader.u32();
  reader.skip(2);
  return thread == 0 && (reader.u8() & in_dpc_or_interrupt) == 0;
}

struct IdleFilter {
  static bool admits(const Record& record) { return !is_idle_sample(record); }
};

TypeKey type_key_of(const Record& record) {
  const ExtendedData extended = record.has_extended_data() ? record.extended_data() : ExtendedData();
  return {record.family,
          record.pointer_size,
          record.opcode,
          record.is_plain_text(),
          extended.is_half_stack,
          record.version,
          record.id,
          record.guid(),
          as_chars(extended.schema),
          as_chars(extended.provider)};
}

// Memory that the merging thread has read lies in that core's cache. One sweep takes it back much faster than
// the same writes do between other work.
template <class Item>
void take_from_other_cores(std::span<Item> memory) {
  const std::span<std::byte> bytes = std::as_writable_bytes(memory);
  std::fill(bytes.begin(), bytes.end(), std::byte{});
}

std::span<const Entry> in_time_order(std::span<Entry> entries) {
  const auto is_earlier = [](const Entry& a, const Entry& b) { return a.ticks < b.ticks; };
  if (!std::is_sorted(entries.begin(), entries.end(), is_earlier))
    std::stable_sort(entries.begin(), entries.end(), is_earlier);
  return entries;
}

}  // namespace

void Batch::run() {
  decoded_.clear();
  take_from_other_cores(std::span(entries_));
  entries_.clear();
  types_.clear();
  kernel_indexes_.fill({});
  indexes_.clear();
  size_t needed = 0;
  for (const Buffer& buffer : buffers_) needed += buffer.is_compressed ? buffer.size : 0;
  if (space_.size() < needed) space_.resize(needed);

  std::span<uint8_t> space(space_);
  std::vector<size_t> ends;
  for (const Buffer& buffer : buffers_) {
    DecodedBuffer& decoded =
        decoded_.emplace_back(DecodedBuffer{buffer.rank, buffer.processor, buffer.stored});
    if (buffer.is_compressed) {
      if (listing_ == Listing::all) take_from_other_cores(space.first(buffer.size));
      decoded.is_damaged = decompress_xpress(buffer.stored, space.first(buffer.size)) != buffer.size;
      decoded.records = space.first(decoded.is_damaged ? 0 : buffer.size);
      space = space.subspan(buffer.size);
    }
    if (listing_ == Listing::for_first_pass) {
      list_records(decoded, FirstPassFilter(header_, entries_));
    } else {
      list_records(decoded, IdleFilter());
    }
    ends.push_back(entries_.size());
  }
  // Only now have the entries stopped moving.
  for (size_t i = 0, begin = 0; i < ends.size(); begin = ends[i++]) {
    decoded_[i].entries = in_time_order(std::span(entries_).subspan(begin, ends[i] - begin));
  }
}

template <class Filter>
void Batch::list_records(DecodedBuffer& decoded, Filter filter) {
  Ticks last_ticks = earliest_ticks;
  RecordReader reader(decoded.records);
  const auto list = [&](const Record& record, size_t offset) {
    last_ticks = std::max(last_ticks, record.ticks);
    if (!filter.admits(record)) return;
    const uint32_t type =
        record.family == Family::kernel ? kernel_type_index(record) : type_index(type_key_of(record));
    entries_.push_back({record.ticks, static_cast<uint32_t>(offset), type});
  };
  for (Record other;;) {
    const size_t offset = reader.offset();
    if (Record record; reader.next_if_perfinfo(record)) [[likely]] {
      list(record, offset);
    } else if (!reader.next(other)) {
      break;
    } else if (other.family != Family::driver) {
      list(other, offset);
    }
  }
  decoded.last_ticks = last_ticks;
  decoded.is_damaged = decoded.is_damaged || reader.is_damaged();
}

uint32_t Batch::kernel_type_index(const Record& record) {
  constexpr uint64_t spreading_factor = 0x9E3779B97F4A7C15;
  auto& [type, index] = kernel_indexes_[record.kernel_type * spreading_factor >> 56];
  if (type != record.kernel_type) [[unlikely]] {
    type = record.kernel_type;
    index = type_index(
        {Family::kernel, record.pointer_size, record.opcode, false, false, record.version, record.id});
  }
  return index;
}

uint32_t Batch::type_index(const TypeKey& key) {
  const auto [found, is_new] = indexes_.try_emplace(key, static_cast<uint32_t>(types_.size()));
  if (is_new) types_.push_back(found->first);
  return found->second;
}

}  // namespace pvanalyze::etl
