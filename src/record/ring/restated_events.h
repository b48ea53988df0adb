// Writes events again at another time than their own, as if one more thread had written them.
#pragma once

#include <utility>

#include "pvanalyze/record/trace_sink.h"
#include "pvanalyze/sources/nettrace/block_content.h"

namespace pvanalyze::record {

class RestatedEvents {
 public:
  // The capture threads, which cannot exist.
  enum class Place : uint32_t { start = 0x7FFF'FF01, end };

  RestatedEvents(TraceSink& sink, Place place, Ticks ticks)
      : sink_(sink),
        header_{.capture_thread = static_cast<uint64_t>(place), .ticks = ticks, .processor = UINT32_MAX} {}

  void add(uint32_t metadata_id, uint64_t thread, std::string_view payload) {
    constexpr size_t size_of_a_full_block = 60'000;
    header_.metadata_id = metadata_id;
    header_.thread = thread;
    ++header_.sequence;
    records_.add(header_, as_bytes(payload));
    if (records_.size() >= size_of_a_full_block) flush();
  }

  void flush() {
    if (records_.size() > 0) sink_.add({BlockKind::events, std::exchange(records_, {}).content().bytes()});
  }

 private:
  TraceSink& sink_;
  nettrace::RecordHeader header_;
  nettrace::RecordWriter records_;
};

}  // namespace pvanalyze::record
