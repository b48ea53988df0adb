// The lists of GCs that go by the name .gcinfo: PerfView's XML, and the two kinds of JSON of .NET Insights.
#pragma once

#include <memory>

#include "pvanalyze/sources/input/input.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze::gcinfo {

inline constexpr size_t signature_bytes = 4096;
bool is_gcinfo(Bytes start);

// A file that breaks off gives the GCs before that. Throws InputError if there are none.
std::unique_ptr<EventSource> open(input::Input input);

}  // namespace pvanalyze::gcinfo
