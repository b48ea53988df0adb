// Reads the command line.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "invocation.h"

namespace pvanalyze::cli {

enum class Action : uint8_t { run, show_help, show_version };

struct Request {
  Action action;
  std::unique_ptr<Invocation> invocation;  // with its options set; null if no command was named
};

// Throws UsageError.
Request parse_arguments(const std::vector<std::string>& arguments);

// "pvanalyze gcstats --help", or without the command if the arguments name none.
std::string help_command_for(const std::vector<std::string>& arguments);

}  // namespace pvanalyze::cli
