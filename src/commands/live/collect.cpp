#include "collect_modes.h"
#include "pvanalyze/analysis/overview/profiles.h"
#include "pvanalyze/base/interrupts.h"
#include "pvanalyze/commands/registry.h"

namespace pvanalyze {
namespace {

std::string collect_description() {
  std::string text =
      "Attaches to a running process, or starts a program and records it from its first instruction. On "
      "Linux x64 the kernel takes the CPU samples, if it is allowed to. The source lines that the trace "
      "needs are stored in it, from the PDBs beside the program. Enter, Ctrl+C, SIGTERM and --duration all "
      "end with a whole trace; a program that was started is then asked to end.\n"
      "Without --profile it records the default profile, or only what --providers names. The profiles:";
  for (const RecordingProfile& profile : recording_profiles()) {
    if (!profile.purpose.empty()) text += fmt::format("\n  {:<11} {}", profile.name, profile.purpose);
  }
  return text +
         "\nWith --keep or --trigger it holds only the latest part, in memory. That is saved when a "
         "trigger fires, on SIGUSR1, when the process ends or dies, and at the stop. The conditions:\n"
         "  gc.pause>200ms       a GC pauses the process for longer\n"
         "  gen2                 a blocking gen2 GC\n"
         "  gc.heap>2GB          a GC leaves a larger heap\n"
         "  request>2s           a request has run for longer, ended or not\n"
         "  exception[=TEXT]     a throw, with this in its type or message\n"
         "  cpu>80%              for three readings in a row; 100% is one core\n"
         "  memory>3GB           the same for the working set\n"
         "  counter:NAME>100     the same for a counter; these three also take <\n"
         "  event=PROVIDER/NAME  that event";
}

class CollectCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "collect",
            .summary = "Record a trace of a .NET process",
            .description = collect_description(),
            .examples = {"collect -p 1234 --duration 1s",
                         "collect --name Shop --profile gc --duration 1s -o gc.nettrace",
                         "collect -o startup.nettrace -- dotnet Shop.dll",
                         "collect -p 1234 --keep 30s --trigger 'gc.pause>200ms' --duration 1s"},
            .opens_traces = false,
            .formats = {Format::text},
            .operands = {}};
  }

  void declare(Options& options) override { options_.declare(options); }
  void check() const override { options_.check(); }

  Outcome run(Session& session) override {
    const UserSignal user_signal;
    options_.live.variables = options_.program_variables();
    if (options_.is_etw) return {.exit_code = collect_machine(options_, session)};
    if (options_.keeps_latest()) return {.exit_code = collect_latest(options_, session)};
    return {.exit_code = collect_whole(options_, session)};
  }

 private:
  CollectOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_collect() {
  return std::make_unique<CollectCommand>();
}

}  // namespace pvanalyze
