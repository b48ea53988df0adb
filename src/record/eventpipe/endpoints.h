// Where the socket of one process may be.
#pragma once

#include "pvanalyze/base/process_facts.h"
#include "pvanalyze/record/eventpipe/discovery.h"

namespace pvanalyze::record {

// As the process itself spells it, with a final slash.
std::string socket_folder_of(const system::ProcessFacts& facts);

// The PID in the name of a runtime's socket.
std::optional<int64_t> process_in_name(std::string_view name);

// The likeliest first.
std::vector<Endpoint> endpoints_of(int64_t process);

}  // namespace pvanalyze::record
