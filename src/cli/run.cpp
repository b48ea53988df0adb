#include "pvanalyze/cli/run.h"

#include <new>

#include "arguments.h"
#include "help.h"
#include "kept_files.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/record/eventpipe/launch.h"
#include "pvanalyze/sources/open.h"

namespace pvanalyze::cli {
namespace {

// Both return the code of a program that the command started, if that is to be passed on, and otherwise 0.
int run_command(Invocation& invocation, const Console& console, const Opener& open, Messages& messages) {
  Session session(invocation.settings(), console, messages);
  refuse_to_replace_kept_file(invocation.settings().output);
  session.set_opener(open);
  if (invocation.definition().opens_traces) session.open_traces();
  const Outcome outcome = invocation.command().run(session);
  session.finish(outcome);
  return outcome.exit_code;
}

int execute(const Request& request, const Console& console, const Opener& open, Messages& messages) {
  if (request.action == Action::run) return run_command(*request.invocation, console, open, messages);
  Output out(console.out);
  TextWriter text(out, {console.width.value_or(100), false, console.colour && console.out_is_terminal});
  if (request.action == Action::show_version) {
    text.line("pvanalyze {}", PVANALYZE_VERSION);
  } else if (request.invocation) {
    print_command_help(text, *request.invocation);
  } else {
    print_program_help(text);
  }
  out.flush();
  return 0;
}

// What was to be said about a result that never came is dropped.
Messages failure(std::string_view message) {
  Messages messages;
  messages.error(message);
  return messages;
}

}  // namespace

ExitCode run(const std::vector<std::string>& arguments) {
  if (record::resume_runtimes_if_asked(arguments)) return answered;
  return run(arguments, Console::standard(), open_path);
}

ExitCode run(const std::vector<std::string>& arguments, const Console& console, const Opener& open) {
  Messages messages;
  ExitCode code = cannot_read_or_write;
  try {
    code = static_cast<ExitCode>(execute(parse_arguments(arguments), console, open, messages));
    if (messages.has_failed_gate()) code = gate_failed;
  } catch (const ClosedPipe&) {
    // A gate's verdict must not be lost because nobody read the table.
    return messages.has_failed_gate() ? gate_failed : answered;
  } catch (const UsageError& error) {
    code = bad_usage;
    messages = failure(error.what());
    messages.hint(fmt::format("see '{}'", help_command_for(arguments)));
  } catch (const InputError& error) {
    messages = failure(error.what());
    for (const std::string& line : error.list()) messages.say("  " + line);
  } catch (const OutputError& error) {
    messages = failure(error.what());
  } catch (const std::bad_alloc&) {
    messages = failure("out of memory, or of the address space that 'ulimit -v' allows");
  }
  messages.print(console);
  return code;
}

}  // namespace pvanalyze::cli
