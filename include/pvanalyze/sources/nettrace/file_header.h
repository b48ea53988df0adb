// The start of a file: which version it is, and the trace's clock.
#pragma once

#include "pvanalyze/sources/input/input.h"
#include "pvanalyze/sources/nettrace/framing.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze::nettrace {

struct FileHeader {
  Dialect dialect = Dialect::v4;
  TraceHeader trace;
  size_t first_block = 0;  // as an offset into the file
};

// Both throw InputError. The second gives nothing if the bytes end within the header.
FileHeader read_file_header(input::Input& input);
std::optional<FileHeader> parse_file_header(Bytes start);

ByteWriter v4_file_header(const TraceHeader& trace);

}  // namespace pvanalyze::nettrace
