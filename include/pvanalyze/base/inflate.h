// Unpacks data whose size is known beforehand, and that has no header: raw deflate, as .NET embeds files.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze {

// Nothing if the data is damaged or has another size, or if the size is beyond the limit for compressed
// input.
std::optional<std::vector<uint8_t>> inflated(Bytes packed, uint64_t size);

}  // namespace pvanalyze
