#include <algorithm>
#include <cctype>
#include <ctime>
#include <filesystem>

#include "collection.h"
#include "pvanalyze/analysis/overview/profiles.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/commands/framework/next_command.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/record/naming_sink.h"
#include "pvanalyze/record/probes/usual_probes.h"
#include "pvanalyze/record/runtime_recorder.h"
#include "snapshot_rule.h"
#include "trace_file.h"

namespace pvanalyze {
namespace {

std::string collect_description() {
  std::string text =
      "Attaches to a running process, or starts a program and records it from its first instruction. On "
      "Linux the trace also gets each thread's CPU time from the kernel. Enter, Ctrl+C, SIGTERM and "
      "--duration all end with a whole trace; a program that was started is then asked to end.\n"
      "Without --profile it records the default profile, or only what --providers names. The profiles:";
  for (const RecordingProfile& profile : recording_profiles()) {
    if (!profile.purpose.empty()) text += fmt::format("\n  {:<11} {}", profile.name, profile.purpose);
  }
  return text;
}

// "Shop_20240229_123045.nettrace". The name comes from another process, and must not lead to another folder.
std::string unused_trace_path(std::string name) {
  const auto is_unusual = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '.';
  };
  std::replace_if(name.begin(), name.end(), is_unusual, '_');
  if (name.empty() || name.starts_with('.')) name = "trace";
  const std::tm time = system::local_time(std::time(nullptr)).value_or(std::tm{});
  const std::string stem = fmt::format("{:.100}_{}{:02}{:02}_{:02}{:02}{:02}", name, time.tm_year + 1900,
                                       time.tm_mon + 1, time.tm_mday, time.tm_hour, time.tm_min, time.tm_sec);
  std::string path = stem + ".nettrace";
  std::error_code ignored;
  for (int number = 2; std::filesystem::exists(path, ignored); ++number)
    path = fmt::format("{}_{}.nettrace", stem, number);
  return path;
}

// What differs between the kinds of recording.
struct RecordingKind {
  record::RecordingPlan plan;
  StopRules rules;
  std::string_view own_end;  // how it stops, if it does so by itself; a program is then ended too
  std::string_view next_command;
  std::string_view effect_of_loss;
};

RecordingKind kind_of_recording(LiveOptions options) {
  if (options.profiles == std::vector{heap_profile} && options.providers.empty()) {
    RecordingKind snapshot{
        options.plan(), {}, "it stops after one snapshot", "heap", "the snapshot is not whole"};
    snapshot.plan.session.wants_rundown = false;
    snapshot.plan.writes_heap = true;
    snapshot.rules.push_back(std::make_unique<SnapshotRule>(options.patience));
    return snapshot;
  }
  if (options.profiles.empty() && options.providers.empty()) options.profiles = {default_profile};
  RecordingKind trace{options.plan(), {}, {}, "summary", "counts and totals will be too low"};
  trace.plan.probes = record::usual_probes();
  return trace;
}

void warn_of_faults(const record::RuntimeRecorder& recorder, const record::Target& target,
                    const RecordingKind& kind, Messages& messages) {
  if (const std::optional<Warning> warning = warning_for(*recorder.ending(), target)) messages.warn(*warning);
  if (recorder.lost_events() == 0) return;
  messages.warn(
      {"lostEvents", fmt::format("{} did not fit in the runtime's buffer, so {}; raise --buffersize",
                                 counted(recorder.lost_events(), "event"), kind.effect_of_loss)});
}

class CollectCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "collect",
            .summary = "Record a trace of a .NET process",
            .description = collect_description(),
            .examples = {"collect -p 1234 --duration 1s",
                         "collect --name Shop --profile gc --duration 1s -o gc.nettrace",
                         "collect -o startup.nettrace -- dotnet Shop.dll"},
            .opens_traces = false,
            .formats = {Format::text},
            .operands = {}};
  }

  void declare(Options& options) override {
    options_.declare_target(options);
    options.text("--output", "FILE", path_, "Write the trace to this file").default_text =
        "NAME_DATE_TIME.nettrace";
    options_.declare_recording(options);
  }

  void check() const override {
    options_.check_target();
    kind_of_recording(options_);  // It refuses what must not be sent to a runtime.
    if (path_ == "-" && !options_.program.empty())
      throw UsageError("--output - would mix the trace with the program's own output");
  }

  Outcome run(Session& session) override {
    if (path_ == "-" && session.console().out_is_terminal)
      throw UsageError("--output - needs a pipe, not a terminal");
    std::optional<TraceFile> file;
    if (!path_.empty() && path_ != "-") file.emplace(path_);
    Attachment attachment(options_, session.console());
    if (path_.empty()) path_ = file.emplace(unused_trace_path(attachment.target().name)).path();

    const RecordingKind kind = kind_of_recording(options_);
    record::TraceWriter writer([&](std::string_view bytes) {
      if (file) return file->write(bytes);
      session.console().out(bytes);
    });
    record::NamingSink named(record::PdbSearch::of(attachment.target()), writer);
    record::LiveEvents live;
    record::SinkGroup sinks;
    sinks.include(named);
    if (!kind.rules.empty()) sinks.include(live.sink());

    record::RuntimeRecorder recorder(attachment.target(), kind.plan, sinks);
    attachment.start_clock();
    const std::string destination = file ? shell_quoted(path_) : "standard output";
    say_now(session.console(),
            fmt::format("Recording {} to {}; {}.", attachment.target().label(), destination,
                        kind.own_end.empty() ? attachment.how_to_stop() : kind.own_end));
    for (const std::string& note : recorder.notes()) note_now(session.console(), note);

    Messages& messages = session.messages();
    const auto progress = [&] {
      return record::RecordingProgress{attachment.elapsed(), recorder.ticks_now(), writer.size()};
    };
    Collection(recorder, progress, attachment, session.console()).run(kind.rules, live, messages);
    recorder.close();
    if (file) file->close();

    const double seconds = std::chrono::duration<double>(attachment.elapsed()).count();
    const int exit_code = attachment.finish(messages, !kind.own_end.empty());
    for (const std::string& note : named.notes()) messages.note(note);
    warn_of_faults(recorder, attachment.target(), kind, messages);
    messages.say(fmt::format("Wrote {} ({}, {:.1f} s).", destination,
                             decimal_size(static_cast<double>(writer.size())), seconds));
    if (file)
      messages.hint("to see what it holds:",
                    fmt::format("pvanalyze {} {}", kind.next_command, shell_path(path_)));
    return {.exit_code = exit_code};
  }

 private:
  LiveOptions options_;
  std::string path_;
};

}  // namespace

std::unique_ptr<Command> make_collect() {
  return std::make_unique<CollectCommand>();
}

}  // namespace pvanalyze
