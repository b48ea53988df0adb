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

// For a list that is read or written from start to end: what lies some bytes further on. That may be beyond
// the list's end, where the processor just ignores the wish.
template <size_t Distance, bool ForWriting = false>
[[gnu::always_inline]] inline void prefetch_ahead(const void* place) {
  __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<uintptr_t>(place) + Distance),
                     ForWriting ? 1 : 0);
}

}  // namespace pvanalyze
