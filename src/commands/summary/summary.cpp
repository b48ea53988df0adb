#include "pvanalyze/analysis/heap/heap_subject.h"
#include "pvanalyze/analysis/processes/program_end.h"
#include "pvanalyze/analysis/requests/request_advice.h"
#include "pvanalyze/analysis/requests/requests_part.h"
#include "pvanalyze/commands/framework/next_command.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/commands/stacks/symbol_options.h"
#include "summary_report.h"

namespace pvanalyze {
namespace {

class SummaryCommand final : public Command {
 public:
  Definition definition() const override {
    return {
        .name = "summary",
        .summary = "Start here: the headline figures, and what stands out",
        .description =
            "Lists findings, causes first: each with its evidence, its place in your code, the usual cure "
            "and the next command to run. The html format "
            "is one page with the same, charts of the GC, and flame graphs.\n"
            "--fail-if tests one trace against fixed limits; `diff --help` has the conditions and the "
            "metrics.",
        .examples = {"summary trace.nettrace", "summary trace.nettrace --format html --output report.html",
                     "summary trace.nettrace --fail-if 'gc.pause.max>500ms'"},
        .topic = &topics::everything,
        .formats = {Format::text, Format::json, Format::html},
        .tables = {"findings", "metrics", "processes"}};
  }

  void declare(Options& options) override {
    symbols_.declare(options);
    gates_.declare(options);
  }

  void check() const override { gates_.check_without_baseline(); }

  Outcome run(Session& session) override {
    Trace& trace = session.trace();
    const std::optional<MachineTable> machine = MachineTable::of(session);
    Dispatcher events(session.window());
    Survey survey(events, trace.header(), all_subjects());
    gates_.narrow(survey);
    const Diagnosis diagnosis(survey);
    const ProgramEndReader program_end(events);
    const FiringReader trigger(events, trace.header().clock);
    symbols_.join(session, survey.sites());
    survey.finish(trace.read(events, machine ? std::optional(machine->described()) : std::nullopt));

    SummaryReport report{trace, survey, machine, gates_, survey.digest()};
    report.findings = list_findings(diagnosis.findings(), trace,
                                    machine ? machine->narrowed_settings() : session.settings());
    if (trigger.firing()) report.trigger.emplace(trace, *trigger.firing(), survey.pass().duration_ms);
    gates_.judge(session.messages(), {},
                 {read_metrics(survey), gaps_of(trace.warnings(), program_end.failure())});
    if (survey.event_count() > 0 && !report.has_recorded_any_subject()) {
      session.messages().hint(
          "the trace has none of the runtime's events that findings rest on. To see what it has:",
          next_command_line({"events", "--list"}, trace, session.settings()));
      session.messages().hint("to record the runtime's events:", topics::everything,
                              session.trace().header().traits);
    }
    if (survey.part<RequestsPart>().has_only_times()) {
      session.messages().hint(
          "to see the awaits, statements and calls of these requests:",
          next_command_line(record_requests(survey.processes().front().id), trace, session.settings()));
    }
    if (survey.has_recorded(topics::heap) && report.findings.empty())
      session.messages().hint("to see what the heap holds:",
                              next_command_line({"heap"}, trace, session.settings()));
    Outcome outcome = Outcome::empty_if(survey.event_count() == 0, topics::everything);
    switch (session.format()) {
      case Format::json:
      case Format::csv: session.print(summary_document(report)); break;
      case Format::html: write_summary_page(session, report, outcome); break;
      default: print_summary(session.text(), report);
    }
    return outcome;
  }

 private:
  SymbolOptions symbols_;
  Gates gates_;
};

}  // namespace

std::unique_ptr<Command> make_summary() {
  return std::make_unique<SummaryCommand>();
}

}  // namespace pvanalyze
