// Asks for memory before it is needed. What another core has last touched can take as long to arrive as
// several events take to analyse. These are always inlined, or GCC would drop them as doing nothing.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze {

inline constexpr size_t cache_line_size = 64;

// An object that fits a cache line.
[[gnu::always_inline]] inline void prefetch(const void* object) {
  __builtin_prefetch(object);
}

[[gnu::always_inline]] inline void prefetch(Bytes bytes) {
  for (size_t at = 0; at < bytes.size(); at += cache_line_size) __builtin_prefetch(&bytes[at]);
}

// For a few bytes, since it has no loop: their start, middle and end.
[[gnu::always_inline]] inline void prefetch_short(Bytes bytes) {
  __builtin_prefetch(bytes.data());
  __builtin_prefetch(bytes.data() + bytes.size() / 2);
  __builtin_prefetch(bytes.data() + bytes.size());
}

// The next two are for a list that is gone through from start to end. They may reach beyond its end, where
// the processor ignores the wish; so the address is worked out as a number.
template <size_t LeadBytes, int ForWriting = 0>
[[gnu::always_inline]] inline void prefetch_ahead(const void* place) {
  __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<uintptr_t>(place) + LeadBytes), ForWriting);
}

template <class Item>
[[gnu::always_inline]] inline void prefetch_ahead_for_writing(const Item* place) {
  static_assert(sizeof(Item) <= 2 * cache_line_size);
  constexpr size_t lead_bytes = 12 * sizeof(Item);
  prefetch_ahead<lead_bytes, 1>(place);
  if constexpr (sizeof(Item) > cache_line_size) prefetch_ahead<lead_bytes + cache_line_size, 1>(place);
}

}  // namespace pvanalyze
