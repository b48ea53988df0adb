#include "completions.h"

#include <fmt/ranges.h>

#include <array>

#include "invocation.h"
#include "option_aliases.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze::cli {
namespace {

std::string spaced(const std::vector<std::string>& words) {
  return fmt::format("{}", fmt::join(words, " "));
}

std::vector<std::string> command_names(const Invocations& commands) {
  std::vector<std::string> names;
  for (const auto& command : commands) {
    for (std::string& name : command->names()) names.push_back(std::move(name));
  }
  return names;
}

bool completes_as_path(const Option& option) {
  return option.value_name == "FILE" || option.value_name == "DIR";
}

// Where the function offers nothing, bash falls back to file names.
void write_bash(Output& out, const Invocations& commands) {
  out.print(R"(_pvanalyze() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} offers= offer
  if ((COMP_CWORD == 1)); then
    offers='{} --help --version'
  else
    case "${{COMP_WORDS[1]}} $previous $word" in
)",
            spaced(command_names(commands)));
  for (const auto& command : commands) {
    for (const std::string& name : command->names()) {
      for (const Option& option : command->options()) {
        if (!option.choices.empty())
          out.print("      '{} {} '*) offers='{}' ;;\n", name, option.name, spaced(option.choices));
      }
      out.print("      '{} '*' -'*) offers='{}' ;;\n", name, spaced(names_of(command->options())));
      const std::vector<std::string>& operands = command->definition().operand_choices;
      if (!operands.empty()) out.print("      '{} '*) offers='{}' ;;\n", name, spaced(operands));
    }
  }
  out.write(R"sh(    esac
  fi
  COMPREPLY=()
  for offer in $offers; do
    if [[ $offer == "$word"* ]]; then COMPREPLY+=("$offer"); fi
  done
}
complete -o default -F _pvanalyze pvanalyze
)sh");
}

// A bracket within it would end it, and zsh then refuses all the command's options.
std::string zsh_description(std::string_view help) {
  std::string described = "[";
  for (const char letter : help) {
    if (letter == '[' || letter == ']') described += '\\';
    described += letter;
  }
  return described + ']';
}

std::string zsh_option(const std::string& name, const Option& option) {
  const std::string described = zsh_description(option.help);
  if (option.is_flag()) return name + described;
  const std::string action = option.choices.empty() ? std::string(completes_as_path(option) ? "_files" : " ")
                                                    : "(" + spaced(option.choices) + ")";
  return fmt::format("*{}{}{}:{}:{}", name, name.starts_with("--") ? "=" : "+", described, option.value_name,
                     action);
}

void write_zsh(Output& out, const Invocations& commands) {
  out.write("#compdef pvanalyze\n\n_pvanalyze() {\n  if ((CURRENT == 2)); then\n    local -a commands=(\n");
  for (const auto& command : commands) {
    for (const std::string& name : command->names())
      out.print("      {}\n",
                shell_quoted(fmt::format("{}:{}", name, command->definition().summary), Shell::posix));
  }
  out.write(
      "    )\n    _describe command commands\n    return\n  fi\n  shift words\n  ((CURRENT--))\n  case "
      "$words[1] in\n");
  for (const auto& command : commands) {
    out.print("    {})\n      _arguments '--help[Show help]' \\\n", fmt::join(command->names(), "|"));
    for (const Option& option : command->options()) {
      for (const std::string& name : names_of(option))
        out.print("        {} \\\n", shell_quoted(zsh_option(name, option), Shell::posix));
    }
    const std::vector<std::string>& operands = command->definition().operand_choices;
    out.print("        '*:operand:{}' ;;\n", operands.empty() ? "_files" : "(" + spaced(operands) + ")");
  }
  out.write(
      "  esac\n}\n\nif [[ $funcstack[1] == _pvanalyze ]]; then _pvanalyze \"$@\"; else compdef _pvanalyze "
      "pvanalyze; fi\n");
}

void write_fish(Output& out, const Invocations& commands) {
  out.write(
      "complete -c pvanalyze -l help -d 'Show help'\ncomplete -c pvanalyze -n __fish_use_subcommand -l "
      "version\n");
  for (const auto& command : commands) {
    const Definition& definition = command->definition();
    const std::string names = spaced(command->names());
    out.print("complete -c pvanalyze -n __fish_use_subcommand -f -a '{}' -d {}\n", names,
              shell_quoted(definition.summary, Shell::posix));
    const std::string start = fmt::format("complete -c pvanalyze -n '__fish_seen_subcommand_from {}'", names);
    if (!definition.operand_choices.empty())
      out.print("{} -f -a '{}'\n", start, spaced(definition.operand_choices));
    for (const Option& option : command->options()) {
      out.write(start);
      for (const std::string& name : names_of(option))
        out.write(name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1));
      out.print(" -d {}", shell_quoted(option.help, Shell::posix));
      if (!option.is_flag()) out.write(completes_as_path(option) ? " -r" : " -x");
      if (!option.choices.empty()) out.print(" -a '{}'", spaced(option.choices));
      out.write('\n');
    }
  }
}

void write_powershell(Output& out, const Invocations& commands) {
  out.print(R"(Register-ArgumentCompleter -Native -CommandName pvanalyze -ScriptBlock {{
  param($word, $ast, $cursor)
  $before = @($ast.CommandElements | Where-Object {{ $_.Extent.EndOffset -lt $cursor }} | ForEach-Object {{ "$_" }})
  $offers = @{{
    '' = '{} --help --version'
)",
            spaced(command_names(commands)));
  for (const auto& command : commands) {
    for (const std::string& name : command->names()) {
      out.print("    '{} -' = '{}'\n", name, spaced(names_of(command->options())));
      const std::vector<std::string>& operands = command->definition().operand_choices;
      if (!operands.empty()) out.print("    '{0} {0}' = '{1}'\n", name, spaced(operands));
      for (const Option& option : command->options()) {
        if (!option.choices.empty())
          out.print("    '{} {}' = '{}'\n", name, option.name, spaced(option.choices));
      }
    }
  }
  out.write(R"ps(  }
  $key = if ($before.Count -lt 2) { '' }
         elseif ($word.StartsWith('-')) { "$($before[1]) -" }
         else { "$($before[1]) $($before[-1])" }
  "$($offers[$key])" -split ' ' | Where-Object { $_ -and $_.StartsWith($word) }
}
)ps");
}

class CompletionsCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "completions",
            .summary = "Print the completion script for a shell",
            .description =
                "SHELL is bash, zsh, fish or powershell. To load the script, put one of these in the shell's "
                "start-up file:\n"
                "  source <(pvanalyze completions bash)\n"
                "  source <(pvanalyze completions zsh)\n"
                "  pvanalyze completions fish | source\n"
                "  pvanalyze completions powershell | Out-String | Invoke-Expression",
            .examples = {"completions bash"},
            .opens_traces = false,
            .formats = {Format::text},
            .operands = {"SHELL"},
            .operand_choices = {"bash", "zsh", "fish", "powershell"},
            .secrets = Secrets::shown};
  }

  Outcome run(Session& session) override {
    constexpr std::array writers = {write_bash, write_zsh, write_fish, write_powershell};
    const size_t shell =
        parse_choice("completions", session.settings().operands.front(), definition().operand_choices);
    writers.at(shell)(session.out(), all_invocations());
    return Outcome::answered();
  }
};

}  // namespace

std::unique_ptr<Command> make_completions() {
  return std::make_unique<CompletionsCommand>();
}

}  // namespace pvanalyze::cli
