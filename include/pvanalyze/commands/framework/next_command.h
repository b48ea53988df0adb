// The command line that a result suggests to run next.
#pragma once

#include <string>

#include "pvanalyze/analysis/survey/next_step.h"
#include "pvanalyze/commands/framework/trace.h"

namespace pvanalyze {

// It looks at the same part of the same trace as this run did.
std::string next_command_line(const NextStep& next, const Trace& trace, const Settings& settings);

// A path as one word of a command line, which cannot be taken for an option.
std::string shell_path(const std::string& path);

// The path itself if no file has it, and else with a number: "later-2.nettrace".
std::string unused_path(const std::string& path);

// The same for each file that a command line names after -o, wherever it stands in the line.
std::string with_unused_outputs(std::string_view line);

}  // namespace pvanalyze
