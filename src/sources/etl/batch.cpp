#include "batch.h"

#include <algorithm>

#include "first_pass_filter.h"
#include "pvanalyze/schema/kernel/thread_events.h"
#include "pvanalyze/sources/etl/xpress.h"

namespace pvanalyze::etl {
namespace {

// Thread 0 also runs the work of interrupts, which is not idle.
[[gnu::always_inline]] inline bool is_idle_sample(const Record& record) {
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
  [[gnu::always_inline]] static bool admits(const Record& record) { return !is_idle_sample(record); }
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
  std::fill(memory.begin(), memory.end(), Item{});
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
    decoded_[i].entries = std::span(entries_).subspan(begin, ends[i] - begin);
  }
}

template <class Filter>
void Batch::list_records(DecodedBuffer& decoded, Filter filter) {
  const auto first = static_cast<ptrdiff_t>(entries_.size());
  bool is_sorted = true;
  Ticks last_ticks = earliest_ticks;
  RecordReader reader(decoded.records);
  const auto note_time = [&](Ticks ticks) {
    is_sorted = is_sorted && ticks >= last_ticks;
    last_ticks = std::max(last_ticks, ticks);
  };
  for (Record other;;) {
    const size_t offset = decoded.records.size() - reader.remaining();
    if (Record record; reader.next_if_perfinfo(record)) [[likely]] {
      note_time(record.ticks);
      list(record, offset, filter);
    } else if (!reader.next(other)) {
      break;
    } else if (other.family != Family::driver) {
      note_time(other.ticks);
      list(other, offset, filter);
    }
  }
  decoded.last_ticks = last_ticks;
  decoded.is_damaged = decoded.is_damaged || reader.is_damaged();
  if (is_sorted) return;
  std::stable_sort(entries_.begin() + first, entries_.end(),
                   [](const Entry& a, const Entry& b) { return a.ticks < b.ticks; });
}

template <class Filter>
[[gnu::always_inline]] inline void Batch::list(const Record& record, size_t offset, Filter& filter) {
  if (!filter.admits(record)) return;
  const uint32_t type =
      record.family == Family::kernel ? kernel_type_index(record) : type_index(type_key_of(record));
  Entry& entry = entries_.emplace_back();
  entry.ticks = record.ticks;
  entry.offset = static_cast<uint32_t>(offset);
  entry.type = type;
}

[[gnu::always_inline]] inline uint32_t Batch::kernel_type_index(const Record& record) {
  const uint32_t key = uint32_t{record.pointer_size} << 24 | uint32_t{record.version} << 16 |
                       uint32_t{record.id} << 8 | record.opcode;
  auto& [known_key, index] = kernel_indexes_[(key + 29 * (key >> 8)) % kernel_indexes_.size()];
  if (known_key != key) [[unlikely]] {
    known_key = key;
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
