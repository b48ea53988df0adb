// The heap dumps of dotnet-gcdump, PerfView and Visual Studio.
#pragma once

#include <memory>

#include "pvanalyze/sources/input/input.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze::gcdump {

bool is_gcdump(Bytes start);

// Throws InputError if the file breaks off before its first object. Later damage leaves a heap that is not
// whole.
std::unique_ptr<EventSource> open(input::Input input);

}  // namespace pvanalyze::gcdump
