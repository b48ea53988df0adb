// Finds running .NET processes by the sockets that their runtimes listen on.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pvanalyze/base/text.h"
#include "pvanalyze/record/eventpipe/target.h"

namespace pvanalyze::record {

// A socket, which may be left over from a process that was killed.
struct Endpoint {
  int64_t process = 0;
  std::string address;
  bool is_guess = false;  // its name leaves open whose it is, so only a connection can tell

  // The same for all the addresses that lead to one socket.
  std::pair<int64_t, std::string> identity() const { return {process, std::string(file_name_of(address))}; }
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

// By id, which the processes of several containers may share. All are asked at once.
std::vector<FoundProcess> find_processes(bool everywhere, Milliseconds patience);

// Each throws an InputError that says why there is no such target.
Target find_by_id(int64_t id, Milliseconds patience);
Target find_by_name(const std::string& text, bool everywhere, Milliseconds patience);
Target find_by_socket(const std::string& path, Milliseconds patience);

// Says so if no runtime could make its socket in that folder, because the path would be too long.
std::optional<std::string> too_long_folder_text(const std::string& folder);

// "DOTNET_EnableDiagnostics=0", if the environment holds that or the like. `value_of` gives "" for no value.
std::optional<std::string> diagnostics_switch(const std::function<std::string(const std::string&)>& value_of);

}  // namespace pvanalyze::record
