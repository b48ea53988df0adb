#include "option_reference.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "command_groups.h"
#include "help.h"
#include "pvanalyze/analysis/overview/profiles.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze::cli {
namespace {

// Help texts are plain, except that backticks mark a command there too.
std::string markdown(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("\\*<[|").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

void write_option_table(Output& out, const std::vector<const Option*>& options) {
  if (options.empty()) return;
  out.write("\n| Option | Meaning |\n|---|---|\n");
  for (const Option* const option : options) {
    const std::string syntax = option_syntax(*option);  // A bar ends a table's cell even within code.
    out.print("| `{}` | {} |\n", fmt::join(split(syntax, '|'), "\\|"), markdown(option_description(*option)));
  }
}

// A run of indented lines becomes a block of code.
void write_markdown_description(Output& out, std::string_view description) {
  bool was_indented = false;
  for (const std::string_view line : split(description, '\n')) {
    const bool is_indented = line.starts_with(' ');
    if (!is_indented || !was_indented) out.write('\n');
    out.print("{}\n", is_indented ? fmt::format("  {}", line) : markdown(line));
    was_indented = is_indented;
  }
}

// Names those that the command takes, or if they are fewer those that it lacks.
void write_common_names(Output& out, const Invocation& invocation, const std::vector<const Option*>& common) {
  const std::span<const Option> shared = invocation.shared_options();
  std::vector<std::string> taken;
  std::vector<std::string> lacking;
  for (const Option* const option : common) {
    const auto is_same = [option](const Option& one) { return one.name == option->name; };
    (std::any_of(shared.begin(), shared.end(), is_same) ? taken : lacking)
        .push_back("`" + option->name + "`");
  }
  if (taken.empty()) return;
  if (lacking.empty()) {
    out.write("\nShared options: all.\n");
  } else if (lacking.size() < taken.size()) {
    out.print("\nShared options: all but {}.\n", fmt::join(lacking, ", "));
  } else {
    out.print("\nShared options: {}.\n", fmt::join(taken, ", "));
  }
}

void write_markdown_recording(Output& out, std::string_view title, const Topic& topic) {
  out.print("\n{}\n\n```sh\n{}\n```\n", title, fmt::join(recording_commands(topic), "\n"));
  if (!topic.remark.empty()) out.print("\n{}\n", markdown(topic.remark));
}

void write_markdown_section(Output& out, const Invocation& invocation,
                            const std::vector<const Option*>& common) {
  const Definition& definition = invocation.definition();
  out.print("\n## {}\n\n`{}`\n\n{}.", definition.name, invocation.usage(), markdown(definition.summary));
  if (!definition.alias.empty()) out.print(" Its other name is `{}`.", definition.alias);
  out.write('\n');
  write_markdown_description(out, definition.description);
  write_option_table(out, invocation.particular_options());
  write_common_names(out, invocation, common);
  out.print("\n```sh\npvanalyze {}\n```\n", fmt::join(definition.examples, "\npvanalyze "));
  if (definition.opens_traces && definition.topic != &topics::everything)
    write_markdown_recording(out, "To record a trace for it, run either of these:", *definition.topic);
}

}  // namespace

void write_option_reference(Output& out, const Invocations& invocations) {
  out.write(
      "# Commands and options\n\n"
      "This page is made from the commands' definitions, as `--help` is. To renew it, run\n"
      "`build/pvanalyze manpage --markdown -o docs/options.md`.\n\n"
      "| Question | Commands |\n|---|---|\n");
  const std::vector<CommandGroup> groups = command_groups();
  for (const CommandGroup& group : groups) {
    std::vector<std::string> links;
    for (const Definition& definition : group.commands)
      links.push_back(fmt::format("[{0}](#{0})", definition.name));
    out.print("| {} | {} |\n", group.question, fmt::join(links, ", "));
  }
  out.print("\n{}\n", markdown(about_input));
  write_markdown_recording(
      out, "To record a trace that serves most commands, run either of these:", topics::everything);
  out.print("\n## Shared options\n\n{}\n", markdown(about_values));
  const std::vector<const Option*> common = common_options(invocations);
  write_option_table(out, common);
  for (const std::unique_ptr<Invocation>& invocation : invocations)
    write_markdown_section(out, *invocation, common);
}

}  // namespace pvanalyze::cli
