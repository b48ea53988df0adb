#include "man_page.h"

#include "help.h"
#include "option_reference.h"
#include "pvanalyze/analysis/overview/profiles.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze::cli {
namespace {

// A line may break after any of `break_marks`, as well as at a space.
std::string roff(std::string_view text, std::string_view break_marks = ",") {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      default: escaped += letter;
    }
    if (break_marks.find(letter) != std::string_view::npos) escaped += "\\:";
  }
  return escaped;
}

void write_man_option(Output& out, const Option& option) {
  out.print(".TP\n\\fB{}\\fR\n{}\n", roff(option_syntax(option)), roff(option_description(option)));
}

// A list of providers, and even one with its arguments, is too long for a line.
void write_man_command_line(Output& out, std::string_view line) {
  out.print(".IP \"\" 2\n\\fB{}\\fR\n", roff(line, ",;:=/."));
}

void write_man_section(Output& out, const Invocation& invocation) {
  const Definition& definition = invocation.definition();
  out.print(".SS {}\n{}.\n", roff(invocation.usage()), roff(definition.summary));
  if (!definition.alias.empty()) out.print("Its other name is \\fB{}\\fR.\n", definition.alias);
  for (const std::string_view paragraph : split(definition.description, '\n')) {
    out.print("{}\n{}\n", paragraph.starts_with(' ') ? ".br" : ".PP", roff(paragraph));
  }
  for (const Option* const option : invocation.particular_options()) write_man_option(out, *option);
  out.write(".PP\nExamples:\n");
  for (const std::string_view example : definition.examples)
    write_man_command_line(out, fmt::format("pvanalyze {}", example));
  if (!definition.opens_traces || definition.topic == &topics::everything) return;
  out.write(".PP\nTo record a trace for it:\n");
  for (const std::string& line : recording_commands(*definition.topic)) write_man_command_line(out, line);
  if (!definition.topic->remark.empty()) out.print(".PP\n{}\n", roff(definition.topic->remark));
}

void write_man_page(Output& out, const Invocations& invocations) {
  out.print(".TH PVANALYZE 1 \"\" \"pvanalyze {}\" \"User Commands\"\n.nh\n.ad l\n", PVANALYZE_VERSION);
  out.print(".SH NAME\npvanalyze \\- {}\n", roff(program_summary));
  out.write(".SH SYNOPSIS\n.B pvanalyze\n.I COMMAND TRACE\n.RI [ options ]\n");
  out.print(".SH DESCRIPTION\n{}\n.PP\nTo record a trace that serves most commands:\n", roff(about_input));
  for (const std::string& line : recording_commands(topics::everything)) write_man_command_line(out, line);

  out.print(".SH SHARED OPTIONS\nA command takes these wherever they can mean something.\n{}\n",
            roff(about_values));
  for (const Option* const option : common_options(invocations)) write_man_option(out, *option);
  out.write(".SH COMMANDS\n");
  for (const std::unique_ptr<Invocation>& invocation : invocations) write_man_section(out, *invocation);
  out.print(".SH EXIT STATUS\n{}\n", roff(about_exit_codes));
  out.write(
      ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nTurns colour off.\n"
      ".TP\n.B TMPDIR\nWhere input that must be read twice is kept during a run, and where live processes "
      "have their sockets.\n"
      ".TP\n.B TZ\nThe time zone of dates.\n");
}

class ManPageCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "manpage",
            .summary = "Print the man page",
            .description = "It is in roff, the format that man reads.",
            .examples = {"manpage --output pvanalyze.1"},
            .opens_traces = false,
            .formats = {Format::text},
            .operands = {},
            .secrets = Secrets::shown};
  }

  void declare(Options& options) override {
    options.flag("--markdown", as_markdown_, "Print the commands and their options as Markdown instead");
  }

  Outcome run(Session& session) override {
    (as_markdown_ ? write_option_reference : write_man_page)(session.out(), all_invocations());
    return Outcome::answered();
  }

 private:
  bool as_markdown_ = false;
};

}  // namespace

std::unique_ptr<Command> make_man_page() {
  return std::make_unique<ManPageCommand>();
}

}  // namespace pvanalyze::cli
