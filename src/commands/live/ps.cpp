#include "live_options.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/record/eventpipe/discovery.h"
#include "pvanalyze/report/columns.h"
#include "pvanalyze/report/rows.h"

namespace pvanalyze {
namespace {

using record::Target;

const Columns<Target>& live_process_columns() {
  static const Columns<Target> columns{{"processId", "PID", cell::plain, &Target::id},
                                       {"name", "Name", cell::text, &Target::name},
                                       {"commandLine", "Command line", cell::name, &Target::command_line},
                                       {"runtimeVersion", "Runtime", cell::text, &Target::runtime_version},
                                       {"socket", "", cell::text, &Target::socket}};
  return columns;
}

class PsCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "ps",
            .summary = "List the running .NET processes",
            .description =
                "Lists those that this user can record; on a Linux host, also those in containers. If "
                "TMPDIR is set, it lists only the processes that have the same TMPDIR.",
            .examples = {"ps", "ps --format json"},
            .opens_traces = false,
            .tables = {"processes"},
            .operands = {}};
  }

  void declare(Options& options) override { declare_everywhere(options, everywhere_); }

  Outcome run(Session& session) override {
    std::vector<Target> targets;
    std::vector<Warning> warnings;
    for (const record::FoundProcess& found : record::find_processes(everywhere_, std::chrono::seconds(3))) {
      targets.push_back(found.target);
      if (found.trouble.empty()) continue;
      warnings.push_back({"noAnswer", fmt::format("{}: {}", found.target.label(), found.trouble)});
      session.messages().warn(warnings.back());
    }
    if (session.format() != Format::text) {
      ResultDocument result;
      result.add_table("processes", live_process_columns(), targets);
      result.add("warnings", array_of(warnings, warning_json));
      session.print(result);
    } else if (!targets.empty()) {
      TextWriter text = session.text();
      live_process_columns().print(text, targets);
    }
    if (targets.empty()) {
      session.messages().hint(
          record::too_long_folder_text(Channel::default_folder())
              .value_or(record::has_private_folder() && !everywhere_
                            ? "no .NET process has this TMPDIR; --everywhere searches among the others too"
                            : "no .NET process runs as this user; root sees those of all users"));
    }
    return Outcome::answered();
  }

 private:
  bool everywhere_ = false;
};

}  // namespace

std::unique_ptr<Command> make_ps() {
  return std::make_unique<PsCommand>();
}

}  // namespace pvanalyze
