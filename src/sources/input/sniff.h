// Tells what a file is from its first bytes.
#pragma once

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze::input {

inline constexpr size_t sniffed_bytes = 4096;

enum class Kind : uint8_t { trace, gzip, zip, after_text, other };

Kind kind_of(Bytes start);

// How many bytes of text stand before a trace or an archive, as when a tool greets first. 0 if none do.
size_t leading_text_size(Bytes start);

// Throws an InputError that says what the file is instead, and what to do.
[[noreturn]] void refuse_other(Bytes start);

}  // namespace pvanalyze::input
