// Opens a trace in whichever format and wrapping it has. Both throw InputError.
#pragma once

#include <memory>
#include <string>

#include "pvanalyze/sources/input/input.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze {

// "-" is standard input. `entry` chooses among several traces in a zip; it may be empty.
std::unique_ptr<EventSource> open_path(const std::string& path, const std::string& entry);

std::unique_ptr<EventSource> open_input(input::Input input, const std::string& entry);

// By its name, or by its first bytes within any archive. It need not be whole.
bool is_trace_file(const std::string& path);

}  // namespace pvanalyze
