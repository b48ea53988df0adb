#include "pvanalyze/record/eventpipe/discovery.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <map>
#include <set>
#include <thread>

#include "endpoints.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/interrupts.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze::record {
namespace {

constexpr Milliseconds connect_retry_pause{20};

bool listener_is_busy(std::error_code error) {
  return error == std::errc::resource_unavailable_try_again;
}

std::optional<Channel> connect_patiently(const std::string& address, Milliseconds patience,
                                         std::error_code& error) {
  const Instant deadline = now() + patience;
  for (const int interrupts = Interrupts::count();; std::this_thread::sleep_for(connect_retry_pause)) {
    std::optional<Channel> channel = Channel::connect(address, error);
    if (!listener_is_busy(error) || now() >= deadline || Interrupts::count() > interrupts) return channel;
  }
}

Channel connect_or_refuse(const std::string& address, Milliseconds patience) {
  std::error_code error;
  std::optional<Channel> channel = connect_patiently(address, patience, error);
  if (listener_is_busy(error)) refuse_silence(patience);
  if (!channel) throw InputError(fmt::format("cannot connect to {}: {}", address, error.message()));
  return std::move(*channel);
}

std::optional<FoundProcess> inquire_at(const Endpoint& endpoint, Milliseconds patience,
                                       std::error_code& error) {
  const std::optional<Channel> channel = connect_patiently(endpoint.address, patience, error);
  if (!channel && !listener_is_busy(error)) return std::nullopt;
  FoundProcess found{{endpoint.process}};
  Target& target = found.target;
  const std::optional<int64_t> peer = channel ? channel->peer_process() : std::nullopt;
  // Only Linux has namespaces, and there the peer is always told.
  target.is_local = peer == target.id || !system::facts_of(system::own_process_id());
  if (endpoint.is_guess && !target.is_local) return std::nullopt;
  target.socket = endpoint.address;
  target.connect = [address = endpoint.address](Milliseconds wait) {
    return connect_or_refuse(address, wait);
  };
  RuntimeInfo info;
  try {
    if (!channel) refuse_silence(patience);
    info = ask_for_info(*channel, patience);
  } catch (const InputError& trouble) {
    found.trouble = trouble.what();
  }
  target.set_names(info);
  const std::optional<system::ProcessFacts> facts =
      target.is_local ? system::facts_of(target.id) : std::nullopt;
  target.is_suspended = facts && facts->variable("DOTNET_DefaultDiagnosticPortSuspend") == "1";
  return found;
}

[[noreturn]] void refuse_process(const Target& target, std::string_view reason) {
  throw InputError(fmt::format("cannot attach to {}: {}", target.label(), reason));
}

Target answering(const FoundProcess& found) {
  if (!found.trouble.empty()) refuse_process(found.target, found.trouble);
  return found.target;
}

// Nothing if its socket may yet appear.
std::optional<std::string> why_unreachable(int64_t id, bool was_denied) {
  const std::optional<system::ProcessFacts> facts = system::facts_of(id);
  if (!was_denied && !system::process_exists(id))
    return "there is no such process; 'pvanalyze ps' lists the .NET processes";
  if (was_denied || (facts && !facts->environment))
    return "permission denied; run pvanalyze as the user of that process, or as root";
  if (!facts) return std::nullopt;
  const auto setting =
      diagnostics_switch([&facts](const std::string& name) { return facts->variable(name); });
  if (setting) return fmt::format("its diagnostics are switched off by {}; start it without that", *setting);
  return std::nullopt;
}

std::string missing_socket_text(int64_t id) {
  const std::optional<system::ProcessFacts> facts = system::facts_of(id);
  const std::string folder = facts ? socket_folder_of(*facts) : Channel::default_folder();
  if (const std::optional<std::string> cause = too_long_folder_text(folder))
    return "it has no diagnostics socket: its " + *cause;
  return fmt::format(
      "it has no diagnostics socket in {}. Either it is no .NET process, or it could not make one there, or "
      "the socket was deleted",
      folder);
}

bool share_an_id(const std::vector<FoundProcess>& sorted) {
  const auto have_one_id = [](const FoundProcess& a, const FoundProcess& b) {
    return a.target.id == b.target.id;
  };
  return std::adjacent_find(sorted.begin(), sorted.end(), have_one_id) != sorted.end();
}

[[noreturn]] void refuse_several(const std::vector<FoundProcess>& found, std::string_view in_common) {
  const bool needs_socket = share_an_id(found);
  std::vector<std::string> lines;
  lines.reserve(found.size());
  for (const auto& [target, trouble] : found)
    lines.push_back(
        fmt::format("{}  {}", needs_socket ? target.socket : std::to_string(target.id), target.command_line));
  throw InputError(fmt::format("{} processes {}; choose one with {}:", found.size(), in_common,
                               needs_socket ? "--socket PATH" : "-p PID"),
                   lines);
}

}  // namespace

std::optional<FoundProcess> inquire(const Endpoint& endpoint, Milliseconds patience) {
  std::error_code ignored;
  return inquire_at(endpoint, patience, ignored);
}

std::vector<FoundProcess> find_processes(bool everywhere, Milliseconds patience) {
  const std::vector<Endpoint> endpoints = find_endpoints(everywhere);
  // Thousands of stale sockets can pile up, so only so many threads run at a time.
  constexpr size_t most_at_once = 64;
  std::map<std::pair<int64_t, std::string>, FoundProcess> by_identity;
  for (size_t first = 0; first < endpoints.size(); first += most_at_once) {
    std::vector<std::future<std::optional<FoundProcess>>> answers;
    for (size_t index = first; index < std::min(first + most_at_once, endpoints.size()); ++index)
      answers.push_back(
          std::async(std::launch::async | std::launch::deferred, inquire, endpoints[index], patience));
    for (size_t index = 0; index < answers.size(); ++index) {
      if (const std::optional<FoundProcess> found = answers[index].get())
        by_identity.emplace(endpoints[first + index].identity(), *found);
    }
  }
  std::vector<FoundProcess> processes;
  processes.reserve(by_identity.size());
  for (auto& entry : by_identity) processes.push_back(std::move(entry.second));
  return processes;
}

Target find_by_id(int64_t id, Milliseconds patience) {
  // A process that has just been started needs a moment to make its socket.
  const Instant deadline = now() + std::min(patience, Milliseconds(3000));
  for (;; std::this_thread::sleep_for(connect_retry_pause)) {
    bool was_denied = false;
    std::vector<FoundProcess> found;
    std::set<std::pair<int64_t, std::string>> reached;
    for (const Endpoint& endpoint : endpoints_of(id)) {
      if (reached.contains(endpoint.identity())) continue;
      std::error_code error;
      if (const std::optional<FoundProcess> one = inquire_at(endpoint, patience, error)) {
        found.push_back(*one);
        reached.insert(endpoint.identity());
      }
      was_denied = was_denied || error == std::errc::permission_denied;
    }
    if (found.size() > 1)
      refuse_several(found, fmt::format("have the PID {}, each in its own container", id));
    if (found.size() == 1) return answering(found.front());
    if (const std::optional<std::string> reason = why_unreachable(id, was_denied))
      refuse_process({id}, *reason);
    if (now() >= deadline || Interrupts::count() > 0) refuse_process({id}, missing_socket_text(id));
  }
}

Target find_by_name(const std::string& text, bool everywhere, Milliseconds patience) {
  std::vector<FoundProcess> found = find_processes(everywhere, patience);
  const auto is_named = [&text](const FoundProcess& one) {
    return equals_ignoring_case(one.target.name, text);
  };
  const bool has_exact = std::any_of(found.begin(), found.end(), is_named);
  std::erase_if(
      found, [&](const FoundProcess& one) { return has_exact ? !is_named(one) : !one.target.matches(text); });
  if (found.size() == 1) return answering(found.front());
  if (!found.empty()) refuse_several(found, fmt::format("match '{}'", text));
  throw InputError(
      fmt::format("no .NET process has '{}' in its name or command line; {}", text,
                  too_long_folder_text(Channel::default_folder()).value_or("'pvanalyze ps' lists them")));
}

Target find_by_socket(const std::string& path, Milliseconds patience) {
  const std::optional<int64_t> id = process_in_name(file_name_of(path));
  if (!id)
    throw InputError(
        fmt::format("'{}' is not named as a runtime's socket is: dotnet-diagnostic-PID-...", path));
  std::error_code error;
  const std::optional<FoundProcess> found = inquire_at({*id, path}, patience, error);
  if (!found) throw InputError(fmt::format("cannot connect to {}: {}", path, error.message()));
  return answering(*found);
}

std::optional<std::string> diagnostics_switch(
    const std::function<std::string(const std::string&)>& value_of) {
  for (const char* const setting : {"EnableDiagnostics", "EnableDiagnostics_IPC"}) {
    std::string name = std::string("DOTNET_") + setting;
    if (value_of(name).empty()) name = std::string("COMPlus_") + setting;
    if (value_of(name) == "0") return name + "=0";
  }
  return std::nullopt;
}

}  // namespace pvanalyze::record
