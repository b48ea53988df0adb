// Asks for memory before it is needed. What another core has last touched can take as long to arrive as
// several events take to analyse. These are always inlined, or GCC would drop them as doing nothing.
#pragma once

#include <cstddef>

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze {

inline constexpr size_t cache_line_size = 64;

[[gnu::always_inline]] inline void prefetch(Bytes bytes) {
  for (size_t at = 0; at < bytes.size(); at += cache_line_size) __builtin_prefetch(&bytes[at]);
}

// For a few bytes, since it has no loop: their start, middle and end.
[[gnu::always_inline]] inline void prefetch_short(Bytes bytes) {
  __builtin_prefetch(bytes.data());
  __builtin_prefetch(bytes.data() + bytes.size() / 2);
  __builtin_prefetch(bytes.data() + bytes.size());
}

// The room for an object, which need not exist yet.
template <class Object>
[[gnu::always_inline]] inline void prefetch_for_writing(const Object* room) {
  for (size_t at = 0; at < sizeof(Object); at += cache_line_size)
    __builtin_prefetch(reinterpret_cast<const char*>(room) + at, 1);
}

}  // namespace pvanalyze
