#include "arguments.h"

#include "command_parser.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/sources/formats.h"

namespace pvanalyze::cli {
namespace {

bool asks_for_help(std::string_view argument) {
  return argument == "--help" || argument == "-h" || argument == "-?";
}

bool looks_like_trace(std::string_view word) {
  return has_trace_name(word) || word.ends_with(".diagsession");
}

std::unique_ptr<Invocation> find_command(std::string_view name) {
  for (std::unique_ptr<Command>& command : all_commands()) {
    const Definition definition = command->definition();
    if (name == definition.name || (name == definition.alias && !name.empty()))
      return std::make_unique<Invocation>(std::move(command));
  }
  return nullptr;
}

std::unique_ptr<Invocation> require_command(const std::string& name) {
  if (std::unique_ptr<Invocation> invocation = find_command(name)) return invocation;
  if (looks_like_trace(name)) {
    throw UsageError(
        fmt::format("a command comes before the trace, as in: pvanalyze summary {}", shell_quoted(name)));
  }
  if (name.starts_with('-')) {
    throw UsageError(fmt::format("a command must come first, not '{}'{}", name,
                                 suggestion(name, {"--help", "--version"})));
  }
  std::vector<std::string> known;
  for (const std::unique_ptr<Command>& command : all_commands())
    known.emplace_back(command->definition().name);
  throw UsageError(fmt::format("unknown command '{}'{}", name, suggestion(name, known)));
}

}  // namespace

Request parse_arguments(const std::vector<std::string>& arguments) {
  if (arguments.empty()) throw UsageError("a command is missing, as in: pvanalyze summary trace.nettrace");
  const std::string& first = arguments.front();
  if (first == "--version") return {Action::show_version};
  if (asks_for_help(first) || first == "help")
    return {Action::show_help, arguments.size() > 1 ? require_command(arguments[1]) : nullptr};

  std::unique_ptr<Invocation> invocation = require_command(first);
  const Action action = parse_command(*invocation, {arguments.begin() + 1, arguments.end()});
  return {action, std::move(invocation)};
}

std::string help_command_for(const std::vector<std::string>& arguments) {
  const bool names_command = !arguments.empty() && find_command(arguments.front()) != nullptr;
  return names_command ? fmt::format("pvanalyze {} --help", arguments.front()) : "pvanalyze --help";
}

}  // namespace pvanalyze::cli
