#include "help.h"

#include <fmt/ranges.h>

#include "command_groups.h"
#include "pvanalyze/analysis/overview/profiles.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze::cli {
namespace {

void begin_section(TextWriter& text, std::string_view title) {
  text.blank();
  text.strong(title);
}

void print_options(TextWriter& text, std::string_view title, std::span<const Option> options) {
  if (options.empty()) return;
  begin_section(text, title);
  for (const Option& option : options)
    text.paragraph(option_description(option), fmt::format("  {:<22} ", option_syntax(option)));
}

void print_recording(TextWriter& text, std::string_view title, const Topic& topic) {
  begin_section(text, title);
  for (const std::string& line : recording_commands(topic)) text.line("  {}", line);
  if (!topic.remark.empty()) text.paragraph(topic.remark, "  ");
}

}  // namespace

std::string option_syntax(const Option& option) {
  return option.is_flag() ? option.name : fmt::format("{} {}", option.name, option.value_name);
}

std::string option_description(const Option& option) {
  std::string description = option.help;
  if (!option.choices.empty()) description += fmt::format(": {}", fmt::join(option.choices, ", "));
  std::vector<std::string> remarks;
  if (option.is_required) remarks.emplace_back("required");
  if (!option.default_text.empty()) remarks.push_back("default " + option.default_text);
  if (option.is_repeatable) remarks.emplace_back("repeatable");
  if (!option.other_names.empty())
    remarks.push_back(fmt::format("also {}", fmt::join(option.other_names, ", ")));
  return remarks.empty() ? description : fmt::format("{} ({})", description, fmt::join(remarks, "; "));
}

void print_program_help(TextWriter& text) {
  text.paragraph(fmt::format("pvanalyze {}: {}", PVANALYZE_VERSION, program_summary));
  begin_section(text, "Usage:");
  text.line("  pvanalyze COMMAND TRACE [options]");
  text.line("  pvanalyze collect -p PID [options]");
  text.line("  pvanalyze COMMAND --help");
  text.line("  pvanalyze --version");
  begin_section(text, "Commands:");
  for (const CommandGroup& group : command_groups()) {
    text.strong(fmt::format(" {}", group.question));
    for (const Definition& definition : group.commands) {
      const std::string alias = definition.alias.empty() ? "" : fmt::format(" (also {})", definition.alias);
      text.paragraph(fmt::format("{}{}", definition.summary, alias),
                     fmt::format("  {:<13}", definition.name));
    }
  }
  begin_section(text, "Coming from the C# pvanalyze:");
  text.paragraph(
      "Its twelve commands take the same options here: info, gcstats, datas, jitstats, cpustacks, calltree, "
      "alloc, events, exceptions, timeline, snapshot and clean.",
      "  ");
  begin_section(text, "Input and output:");
  text.paragraph(fmt::format("{} Every analysis takes --format json.", about_input), "  ");
  text.paragraph(about_values, "  ");
  begin_section(text, "Exit codes:");
  text.paragraph(about_exit_codes, "  ");
  begin_section(text, "Example:");
  text.line("  pvanalyze summary trace.nettrace");
  print_recording(text, "To record a trace that serves most commands:", topics::everything);
}

void print_command_help(TextWriter& text, const Invocation& invocation) {
  const Definition& definition = invocation.definition();
  text.paragraph(definition.summary);
  begin_section(text, "Usage:");
  text.line("  {}", invocation.usage());
  for (const std::string_view paragraph : split(definition.description, '\n')) {
    if (paragraph.starts_with(' ')) {
      text.line("{}", paragraph);
      continue;
    }
    text.blank();
    text.paragraph(paragraph);
  }
  print_options(text, "Options:", invocation.own_options());
  print_options(text, "Shared options:", invocation.shared_options());
  begin_section(text, "Examples:");
  for (const std::string_view example : definition.examples) text.line("  pvanalyze {}", example);
  if (definition.opens_traces) print_recording(text, "To record a trace for it:", *definition.topic);
}

}  // namespace pvanalyze::cli
