// EventSource packs a path such as //1/114/1 into an activity's id. A child's path is its parent's and one
// more number. The last four bytes are a checksum, into which the process id is mixed.
//
// The runtime's encoder has two faults, for a number that starts on a byte boundary. .NET 10 loses a number
// from 11 to 255, so that siblings share an id. .NET 8 writes a zero byte after one from 256 to 4,095.
#pragma once

#include <optional>
#include <string>

#include "pvanalyze/trace/event.h"

namespace pvanalyze::libraries {

// The path, with "?" for a number that is plainly lost, or the GUID if the id is no path.
std::string activity_text(const Guid& id, ProcessId process);

// The next id to try in a search for the activity around this one. Asking again and again gives all its
// ancestors, and where a number may be lost also an id that no activity has.
std::optional<Guid> outer_activity(const Guid& id);

// Whether a number of the path may be lost, so that other activities have the same id.
bool may_be_shared(const Guid& id);

}  // namespace pvanalyze::libraries
