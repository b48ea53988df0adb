// What the first record of an ETL file says of the recording.
#pragma once

#include <optional>

#include "pvanalyze/trace/event_source.h"

namespace pvanalyze::etl {

inline constexpr size_t buffer_header_size = 72;

struct FileHeader {
  TraceHeader trace;
  uint32_t buffers_kept = 0;  // the file has at least these, unless it is cut
  uint32_t events_lost = 0;
  uint32_t buffers_lost = 0;
  std::optional<uint16_t> compression;  // Windows' number for the algorithm
};

// Throws InputError.
FileHeader read_file_header(Bytes file);

}  // namespace pvanalyze::etl
