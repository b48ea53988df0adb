// Finds running .NET processes by the sockets that their runtimes listen on.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/record/eventpipe/target.h"

namespace pvanalyze::record {

// A socket, which may be left over from a process that was killed.
struct Endpoint {
  int64_t process = 0;
  std::string address;
  bool is_guess = false;  // its name leaves open whose it is, so only a connection can tell
};

// Whether TMPDIR names a folder of the user's own. Searches then keep to the processes that share it, unless
// they are told to look `everywhere`.
bool has_private_folder();

// Connects to none of them.
std::vector<Endpoint> find_endpoints(bool everywhere);

struct FoundProcess {
  Target target;
  std::string trouble;  // why it could not tell of itself; empty if it did
};

// Nothing if nobody listens there, or we may not connect.
std::optional<FoundProcess> inquire(const Endpoint& endpoint, Milliseconds patience);

// By id. All are asked at once.
std::vector<FoundProcess> find_processes(bool everywhere, Milliseconds patience);

// Both throw an InputError that says why there is no such target.
Target find_by_id(int64_t id, Milliseconds patience);
Target find_by_name(const std::string& text, bool everywhere, Milliseconds patience);

// "DOTNET_EnableDiagnostics=0", if the environment holds that or the like. `value_of` gives "" for no value.
std::optional<std::string> diagnostics_switch(const std::function<std::string(const std::string&)>& value_of);

}  // namespace pvanalyze::record
