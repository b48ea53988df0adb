#include "pvanalyze/commands/framework/messages.h"

#include <algorithm>
#include <array>

#include "pvanalyze/analysis/overview/profiles.h"
#include "pvanalyze/commands/framework/next_command.h"
#include "pvanalyze/report/text_writer.h"

namespace pvanalyze {
namespace {

std::string_view colour_of(std::string_view label) {
  if (label == "warning") return "\x1b[1;33m";
  return label == "error" ? "\x1b[1;31m" : "\x1b[1;36m";
}

}  // namespace

void Messages::warn(const Warning& warning) {
  has_warnings_ = true;
  add("warning", warning.message);
}

void Messages::hint(std::string_view message, std::string_view command) {
  add("hint", message, command);
  if (!command.empty()) say(fmt::format("  {}", command));
}

void Messages::hint(std::string_view message, const Topic& to_record, const SourceTraits& source) {
  if (const auto command = to_record.command_for(source)) return hint(message, with_unused_outputs(*command));
  const size_t count = lines_.size();
  const std::array<std::string, 2> commands = recording_commands(to_record);
  add("hint", message, commands.front());
  if (lines_.size() == count) return;
  // Not through `add`, which would drop a line that an earlier topic has too.
  for (const std::string& line : commands) lines_.push_back({"", shown("  " + line)});
}

void Messages::fail_gate(std::string_view message) {
  has_failed_gate_ = true;
  error(message);
}

void Messages::say_last(std::string_view line) {
  last_lines_.push_back(shown(line));
}

void Messages::add(std::string_view label, std::string_view text, std::string_view command) {
  Line line{label, shown(text), shown(command)};
  if (std::find(lines_.begin(), lines_.end(), line) == lines_.end()) lines_.push_back(std::move(line));
}

std::string Messages::shown(std::string_view text) const {
  return secrets_ == Secrets::masked ? printable(mask_secrets(text)) : printable(text);
}

void Messages::keep_only_faults() {
  std::erase_if(lines_, [](const Line& line) { return line.label != "warning" && line.label != "error"; });
  last_lines_.clear();
}

void Messages::print(const Console& console) const {
  for (const auto& [label, text, command] : lines_) {
    if (label.empty()) {
      console.err(text + '\n');
    } else if (console.colour && console.err_is_terminal) {
      console.err(fmt::format("{}{}:\x1b[0m {}\n", colour_of(label), label, text));
    } else {
      console.err(fmt::format("{}: {}\n", label, text));
    }
  }
  for (const std::string& line : last_lines_) console.err(line + '\n');
}

}  // namespace pvanalyze
