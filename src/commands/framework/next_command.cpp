#include "pvanalyze/commands/framework/next_command.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "pvanalyze/base/system.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze {

std::string next_command_line(const NextStep& next, const Trace& trace, const Settings& settings) {
  std::string line = fmt::format("pvanalyze {}", next.command);
  if (next.reads != NextStep::Reads::no_trace) line += " " + trace.shell_word();
  if (!next.options.empty()) line += " " + next.options;
  if (next.reads == NextStep::Reads::no_trace) return with_unused_outputs(line);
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

std::string unused_path(const std::string& path) {
  const std::string stem = path.substr(0, path.find('.', path.size() - file_name_of(path).size()));
  const std::string extension = path.substr(stem.size());
  std::string unused = path;
  std::error_code unknown;
  for (size_t number = 2; std::filesystem::exists(system::to_path(unused), unknown); ++number)
    unused = fmt::format("{}-{}{}", stem, number, extension);
  return unused;
}

std::string with_unused_outputs(std::string_view line) {
  const std::vector<std::string_view> parts = split(line, ' ');
  std::vector<std::string> words(parts.begin(), parts.end());
  for (size_t at = 1; at < parts.size(); ++at) {
    const std::string output(parts[at]);
    if (parts[at - 1] == "-o") std::replace(words.begin(), words.end(), output, unused_path(output));
  }
  // PerfView has one default name, which is likely that of the very trace that is being read.
  const std::string perfview_default = "PerfViewData.etl.zip";
  if (line.starts_with("PerfView collect") && unused_path(perfview_default) != perfview_default)
    words.push_back("/DataFile:" + unused_path(perfview_default));
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace pvanalyze
