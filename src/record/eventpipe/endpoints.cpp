// A runtime listens at dotnet-diagnostic-PID-START-socket in its own TMPDIR, or on Windows at the pipe
// dotnet-diagnostic-PID. In a container both the folder and the PID are the container's.
#include "endpoints.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <set>

namespace pvanalyze::record {
namespace {

constexpr std::string_view socket_prefix = "dotnet-diagnostic-";
constexpr std::string_view usual_socket_folder = "/tmp/";

std::vector<std::string> file_names_in(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
    names.push_back(entry->path().filename().string());
  return names;
}

// A pipe's name follows from the PID alone.
std::vector<std::string> pipe_names_in(const std::string& folder) {
  std::vector<std::string> names;
  for (const int64_t process : system::process_ids()) {
    std::string name = fmt::format("{}{}", socket_prefix, process);
    if (Channel::exists(folder + name)) names.push_back(std::move(name));
  }
  return names;
}

// Lists each folder once, however many processes lead to it.
class EndpointSearch {
 public:
  void add_those_of(int64_t process, const system::ProcessFacts& facts) {
    const std::string own = socket_folder_of(facts);
    const std::string folder =
        own.starts_with('/') ? facts.root_folder + own : facts.working_folder + '/' + own;
    const std::string expected =
        fmt::format("{}{}-{}-socket", socket_prefix, facts.inner_id, facts.start_time);
    const auto [listing, is_new] =
        listings_.try_emplace(facts.mount_namespace + (own.starts_with('/') ? own : folder));
    if (is_new) listing->second = socket_names_in(folder);
    for (const std::string& name : listing->second) {
      // A long path is cut short, and a time namespace shifts the start time.
      if (process_in_name(name) == facts.inner_id)
        found_.push_back({process, folder + name, name != expected});
      if (name == expected) explained_names_.insert(name);
    }
  }

  // They may be of processes that we cannot see, as when two containers share the folder.
  void add_the_rest_in(const std::string& folder) {
    for (const std::string& name : socket_names_in(folder)) {
      if (!explained_names_.contains(name)) found_.push_back({*process_in_name(name), folder + name});
    }
  }

  std::vector<Endpoint>& found() { return found_; }

 private:
  static std::vector<std::string> socket_names_in(const std::string& folder) {
    std::vector<std::string> names = folder.starts_with('\\') ? pipe_names_in(folder) : file_names_in(folder);
    std::erase_if(names, [](const std::string& name) { return !process_in_name(name); });
    std::sort(names.begin(), names.end());
    return names;
  }

  std::map<std::string, std::vector<std::string>> listings_;
  std::set<std::string> explained_names_;
  std::vector<Endpoint> found_;
};

}  // namespace

std::optional<int64_t> process_in_name(std::string_view name) {
  if (!name.starts_with(socket_prefix)) return std::nullopt;
  int64_t id = 0;
  const char* const end = name.data() + name.size();
  const std::from_chars_result result = std::from_chars(name.data() + socket_prefix.size(), end, id);
  const bool is_whole = result.ec == std::errc() && id > 0 && (result.ptr == end || *result.ptr == '-');
  return is_whole ? std::optional(id) : std::nullopt;
}

std::optional<std::string> too_long_folder_text(const std::string& folder) {
  // The whole path has at most 107 bytes. A name that is cut short still serves, if it has the PID.
  constexpr size_t longest_safe_folder =
      107 - std::string_view("dotnet-diagnostic-4194304-4294967296-socket").size();
  if (folder.size() <= longest_safe_folder) return std::nullopt;
  return fmt::format(
      "TMPDIR has {} characters, which leaves no room for the name of a runtime's socket; start the "
      "process with a TMPDIR of at most {}",
      folder.size() - 1, longest_safe_folder - 1);
}

std::string socket_folder_of(const system::ProcessFacts& facts) {
  const std::string folder = facts.variable("TMPDIR");
  if (folder.empty()) return std::string(usual_socket_folder);
  return folder.ends_with('/') ? folder : folder + '/';
}

bool has_private_folder() {
  return Channel::default_folder() != usual_socket_folder && system::facts_of(system::own_process_id());
}

std::vector<Endpoint> find_endpoints(bool everywhere) {
  const std::string own_folder = Channel::default_folder();
  const bool takes_all = everywhere || !has_private_folder();
  EndpointSearch search;
  for (const int64_t process : system::process_ids()) {
    const std::optional<system::ProcessFacts> facts = system::facts_of(process);
    if (facts && facts->environment && (takes_all || socket_folder_of(*facts) == own_folder))
      search.add_those_of(process, *facts);
  }
  search.add_the_rest_in(own_folder);
  return search.found();
}

std::vector<Endpoint> endpoints_of(int64_t process) {
  EndpointSearch search;
  const std::optional<system::ProcessFacts> facts = system::facts_of(process);
  if (facts && facts->environment) search.add_those_of(process, *facts);
  std::vector<Endpoint>& found = search.found();
  std::stable_partition(found.begin(), found.end(), [](const Endpoint& one) { return !one.is_guess; });
  search.add_the_rest_in(Channel::default_folder());
  std::erase_if(found, [process](const Endpoint& one) { return one.process != process; });
  return found;
}

}  // namespace pvanalyze::record
