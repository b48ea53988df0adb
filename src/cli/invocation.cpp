#include "invocation.h"

#include <algorithm>
#include <set>

#include "completions.h"
#include "man_page.h"
#include "option_aliases.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze::cli {

Invocation::Invocation(std::unique_ptr<Command> command)
    : command_(std::move(command)), definition_(command_->definition()) {
  command_->declare(options_);
  own_option_count_ = options_.all().size();
  declare_output_options();
  if (definition_.opens_traces || definition_.may_open_trace) declare_trace_options();
  if (definition_.can_warn) declare_strict();
  add_aliases(options_.all());
  const std::set<std::string> leave_content_alone{"--format", "--output",  "--table", "--compact",
                                                  "--strict", "--threads", "--wide"};
  for (Option& option : options_.all()) {
    if (!leave_content_alone.contains(option.name)) record_when_given(option);
  }
}

// Pages and exports say which options shaped them.
void Invocation::record_when_given(Option& option) {
  option.set = [this, set = option.set, name = option.name,
                is_flag = option.is_flag()](const std::string& text) {
    set(text);
    if (!is_flag) {
      settings_.shaping_options.push_back(name + " " + shell_quoted(text));
    } else if (equals_ignoring_case(text, "true")) {
      settings_.shaping_options.push_back(name);
    }
  };
}

void Invocation::declare_output_options() {
  Choices<Format> formats;
  for (const Format format : definition_.formats) formats.emplace_back(info_of(format).name, format);
  if (!definition_.tables.empty()) formats.emplace_back(info_of(Format::csv).name, Format::csv);
  settings_.format = definition_.formats.front();
  if (formats.size() > 1) options_.choice("--format", settings_.format, formats, "The form of the result");
  if (std::find(definition_.formats.begin(), definition_.formats.end(), Format::json) !=
      definition_.formats.end())
    options_.flag("--compact", settings_.compact, "Print JSON on one line");
  settings_.tables = definition_.tables;
  if (const std::vector<std::string>& tables = definition_.tables; tables.size() > 1) {
    const auto choose = [this, tables](const std::string& text) {
      settings_.table = tables[parse_choice("--table", text, tables)];
    };
    options_.add({"--table", "CHOICE", "Which table --format csv prints", choose, tables.front(), tables});
  }
  const auto is_output = [](const Option& option) { return option.name == "--output"; };
  if (std::none_of(options_.all().begin(), options_.all().end(), is_output))
    options_.text("--output", "FILE", settings_.output, "Write the result to this file, whole or not at all");
  settings_.secrets = definition_.secrets;
  if (definition_.secrets == Secrets::masked) declare_show_secrets();
}

void Invocation::declare_show_secrets() {
  const auto set = [this](const std::string& text) {
    settings_.secrets =
        parse_choice("--show-secrets", text, {"false", "true"}) == 1 ? Secrets::shown : Secrets::masked;
  };
  options_.add({"--show-secrets", "", "Print passwords, tokens and keys as they were recorded", set});
}

void Invocation::declare_strict() {
  options_.flag("--strict", settings_.strict, "Exit with 3 if there is a warning");
}

void Invocation::declare_trace_options() {
  if (definition_.takes_window) {
    options_.time("--from", settings_.window.from_ms,
                  "Start of the window: milliseconds into the trace, or as in 1.5s");
    options_.time("--to", settings_.window.to_ms, "End of the window, in the same form");
  }
  options_.text("--process", "TEXT", settings_.process,
                "Only the processes with this PID, or this in their name or command line");
  declare_strict();
  options_.flag("--wide", settings_.wide, "Show full names and all text, however wide");
  options_.text("--entry", "NAME", settings_.entry, "Which trace of a zip file to read, by name or number");
  options_.count("--threads", settings_.threads, "Read the trace on N threads; the result is the same");
}

std::vector<const Option*> Invocation::particular_options() const {
  std::vector<const Option*> particular;
  for (const Option& option : own_options()) particular.push_back(&option);
  for (const Option& option : shared_options()) {
    if (!option.choices.empty()) particular.push_back(&option);
  }
  return particular;
}

std::vector<std::string> Invocation::names() const {
  std::vector<std::string> names{std::string(definition_.name)};
  if (!definition_.alias.empty()) names.emplace_back(definition_.alias);
  return names;
}

std::string Invocation::usage() const {
  std::string line = fmt::format("pvanalyze {}", definition_.name);
  for (const std::string_view operand : definition_.operands) line += fmt::format(" {}", operand);
  if (!definition_.optional_operand.empty()) line += fmt::format(" [{}]", definition_.optional_operand);
  for (const Option& option : options()) {
    if (option.is_required) line += fmt::format(" {} {}", option.name, option.value_name);
  }
  return line + (program() == nullptr ? " [options]" : " [options] [-- PROGRAM ARGS]");
}

Commands all_commands() {
  Commands commands = registered_commands();
  commands.push_back(make_completions());
  commands.push_back(make_man_page());
  return commands;
}

Invocations all_invocations() {
  Invocations invocations;
  for (std::unique_ptr<Command>& command : all_commands())
    invocations.push_back(std::make_unique<Invocation>(std::move(command)));
  return invocations;
}

std::vector<const Option*> common_options(const Invocations& invocations) {
  std::vector<const Option*> common;
  std::set<std::string> seen;
  for (const std::unique_ptr<Invocation>& invocation : invocations) {
    for (const Option& option : invocation->shared_options()) {
      if (option.choices.empty() && seen.insert(option.name).second) common.push_back(&option);
    }
  }
  return common;
}

}  // namespace pvanalyze::cli
