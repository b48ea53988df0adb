#include "pvanalyze/analysis/cpu/cpu_subject.h"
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

// A process that hangs at anything but a lock looks the same.
bool was_idle(const Survey& survey) {
  constexpr double most_percent_of_a_core = 5;
  const auto& cpu = survey.part<CpuPart>();
  return cpu.waiting_ms > 0.0 &&
         survey.percent_of_time(amount_in(cpu.running).value_or(0)) < most_percent_of_a_core;
}

void hint_at_next_steps(Session& session, const SummaryReport& report) {
  const Survey& survey = report.survey;
  const auto hint = [&session](std::string_view text, const NextStep& step) {
    session.messages().hint(text, next_command_line(step, session.trace(), session.settings()));
  };
  if (survey.event_count() > 0 && !report.has_recorded_any_subject()) {
    hint("the trace has none of the runtime's events that findings rest on. To see what it has:",
         {"events", "--list"});
    session.messages().hint("to record the runtime's events:", topics::everything, survey.header().traits);
  }
  if (survey.part<RequestsPart>().has_only_times())
    hint("to see the awaits, statements and calls of these requests:",
         record_requests(survey.processes().front().id));
  if (!report.findings.empty()) return;
  if (survey.has_recorded(topics::heap)) hint("to see what the heap holds:", {"heap"});
  if (was_idle(survey))
    hint("the process was nearly idle. If it hangs, this shows where your code waits:",
         {"cpustacks", "--stack-source waiting --app --group-by line"});
}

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
    if (const std::optional<std::string> failure = program_end.failure())
      session.messages().note(*failure + "; what it printed may say why");
    note_inlined_handlers(session.messages(), report.findings);
    gates_.judge(session.messages(), {},
                 {read_metrics(survey), gaps_of(trace.warnings(), program_end.failure())});
    hint_at_next_steps(session, report);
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
