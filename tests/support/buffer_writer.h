// The last sink of a recording, for tests that read the trace back.
#pragma once

#include "pvanalyze/record/trace_sink.h"
#include "support/payload.h"

namespace pvanalyze::test {

inline record::TraceWriter writer_into(Buffer& file) {
  return record::TraceWriter(
      [&file](std::string_view bytes) { file.insert(file.end(), bytes.begin(), bytes.end()); });
}

}  // namespace pvanalyze::test
