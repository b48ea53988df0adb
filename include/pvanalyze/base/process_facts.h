// What the system tells of other processes. Linux tells all of it, and the others little.
// src/base/posix and src/base/windows implement it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace pvanalyze::system {

int64_t own_process_id();
bool process_exists(int64_t id);

// Empty on macOS.
std::vector<int64_t> process_ids();

struct ProcessFacts {
  int64_t inner_id = 0;     // as the process knows itself, within its PID namespace
  std::string start_time;   // in the kernel's ticks; it tells apart processes that had the same id
  std::string root_folder;  // paths that lead to the process's own / and to its working folder
  std::string working_folder;
  std::vector<std::string> arguments;
  std::optional<std::map<std::string, std::string>> environment;  // nothing for another user's process
  std::string executable;                                         // as the process would name it
  std::string mount_namespace;                                    // the same for all that share a root

  // Empty if it has none.
  std::string variable(const std::string& name) const {
    return environment && environment->contains(name) ? environment->at(name) : "";
  }
};

// Nothing except on Linux.
std::optional<ProcessFacts> facts_of(int64_t id);

// The CPU time of all its threads, also those that have ended. Nothing on macOS.
std::optional<uint64_t> process_cpu_ns(int64_t id);

}  // namespace pvanalyze::system
