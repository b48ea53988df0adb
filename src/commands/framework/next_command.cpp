#include "pvanalyze/commands/framework/next_command.h"

#include <fmt/format.h>

#include "pvanalyze/base/text.h"

namespace pvanalyze {

std::string next_command_line(const NextStep& next, const Trace& trace, const Settings& settings) {
  std::string line = fmt::format("pvanalyze {}", next.command);
  if (next.reads != NextStep::Reads::no_trace) line += " " + trace.shell_word();
  if (!next.options.empty()) line += " " + next.options;
  if (next.reads == NextStep::Reads::no_trace) return line;
  if (next.reads == NextStep::Reads::same_window) {
    if (settings.window.from_ms > 0) line += fmt::format(" --from {}", settings.window.from_ms);
    if (settings.window.to_ms < forever_ms) line += fmt::format(" --to {}", settings.window.to_ms);
  }
  if (!settings.process.empty()) line += " --process " + shell_quoted(settings.process);
  if (!settings.entry.empty()) line += " --entry " + shell_quoted(settings.entry);
  return line;
}

std::string shell_path(const std::string& path) {
  return shell_quoted(path.starts_with('-') ? "./" + path : path);
}

}  // namespace pvanalyze
