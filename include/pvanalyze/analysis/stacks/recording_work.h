// Tells what a program does only because it is recorded: switching event sources on, writing events and
// polling counters. That must never be reported as a fault of the program.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/stacks/call_sites.h"

namespace pvanalyze {

// By its name with its namespace.
bool is_tracing_type(std::string_view type);

class RecordingWork {
 public:
  explicit RecordingWork(CallSites& sites) : sites_(sites) {}

  // After the pass.
  bool includes(SiteId site);

 private:
  enum class Role : uint8_t { none, traces, serves_listeners };

  Role role_of(FunctionId function);
  bool includes(const std::vector<Location>& stack);

  CallSites& sites_;
  std::vector<std::optional<Role>> roles_;    // by function
  std::vector<std::optional<bool>> answers_;  // by site
};

}  // namespace pvanalyze
