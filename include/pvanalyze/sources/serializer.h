// PerfView's serializer, with which netperf, gcdump and ETLX files are all written.
#pragma once

#include <optional>
#include <string_view>

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze {

inline constexpr std::string_view serializer_start{"\x14\0\0\0!FastSerialization.1", 24};
inline constexpr size_t serializer_signature_bytes = 120;

// The bytes that hold the name of the file's first object, which tells those formats apart. Nothing for a
// file of another kind.
inline std::optional<std::string_view> first_serialized_object(Bytes start) {
  const std::string_view chars = as_chars(start).substr(0, serializer_signature_bytes);
  if (!chars.starts_with(serializer_start)) return std::nullopt;
  return chars.substr(serializer_start.size());
}

}  // namespace pvanalyze
