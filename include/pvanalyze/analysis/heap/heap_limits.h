// The bounds that keep the analysis of any heap snapshot quick. docs/memory.md lists them for users.
#pragma once

#include <cstddef>

namespace pvanalyze::limits {

// Objects, and references, are numbered in 32 bits.
inline constexpr size_t heap_entries = 4'000'000'000;

// An object counts towards the retained size of its own type and of at most this many others.
inline constexpr size_t heap_path_types = 256;

// A path that is longer, or that comes after so many others, keeps only its root.
inline constexpr size_t heap_path_steps = 48;
inline constexpr size_t heap_paths = 500'000;

}  // namespace pvanalyze::limits
