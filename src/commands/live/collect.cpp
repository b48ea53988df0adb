#include <algorithm>
#include <cctype>
#include <ctime>
#include <filesystem>

#include "attachment.h"
#include "pvanalyze/analysis/heap/snapshot_end.h"
#include "pvanalyze/analysis/overview/profiles.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/commands/framework/next_command.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/record/live_events.h"
#include "status_area.h"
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

// Keeps a recording going, shows how far it is, and stops it when the user says so.
class Collection {
 public:
  Collection(record::Recording& recording, Attachment& attachment, const Console& console)
      : recording_(recording), attachment_(attachment), status_(console) {}

  // False once it has ended.
  bool advance() {
    if (attachment_.should_stop()) recording_.stop();
    if (attachment_.should_abandon()) recording_.abandon();
    recording_.advance();
    if (status_.is_due()) {
      const int64_t seconds = attachment_.elapsed().count() / 1000;
      status_.show({fmt::format(
          "{}:{:02}  {}{}", seconds / 60, seconds % 60, decimal_size(static_cast<double>(recording_.size())),
          recording_.is_stopping() ? "  finishing; Ctrl+C again gives up the methods' names" : "")});
    }
    return !recording_.ending();
  }

  // Stops by itself when the runtime has written the heap, or has plainly not begun to.
  void take_snapshot(record::LiveEvents& source, Milliseconds patience, Messages& messages) {
    Dispatcher events;
    bool has_snapshot = false;
    const SnapshotEnd end(events, [&] {
      has_snapshot = true;
      recording_.stop();
    });
    const PassReport pass = source.read(events, [&] {
      constexpr uint64_t size_without_objects = 1 << 20;
      if (attachment_.elapsed() > 4 * patience && recording_.size() < size_without_objects) recording_.stop();
      return advance();
    });
    if (!has_snapshot)
      messages.warn({"noSnapshot", "the recording ended before the runtime had written its heap"});
    if (pass.damage.lost_events > 0)
      messages.warn({"lostEvents", "the snapshot did not fit in the runtime's buffer; raise --buffersize"});
  }

 private:
  record::Recording& recording_;
  Attachment& attachment_;
  StatusArea status_;
};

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
    plan();  // It refuses what must not be sent to a runtime.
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

    record::LiveEvents source;
    record::Recording recording(attachment.target(), plan(), [&](std::string_view bytes) {
      if (is_snapshot()) source.take(bytes);
      if (file) return file->write(bytes);
      session.console().out(bytes);
    });
    attachment.start_clock();
    const std::string destination = file ? shell_quoted(path_) : "standard output";
    say_now(session.console(),
            fmt::format("Recording {} to {}; {}.", attachment.target().label(), destination,
                        is_snapshot() ? "it stops after one snapshot" : attachment.how_to_stop()));
    {
      Collection collection(recording, attachment, session.console());
      if (is_snapshot()) collection.take_snapshot(source, options_.patience, session.messages());
      while (collection.advance()) {
      }
    }
    if (file) file->close();

    const double seconds = std::chrono::duration<double>(attachment.elapsed()).count();
    Messages& messages = session.messages();
    const int exit_code = attachment.finish(messages, is_snapshot());
    if (const std::optional<Warning> warning = warning_for(*recording.ending(), attachment.target()))
      messages.warn(*warning);
    if (plan().reads_kernel && !recording.has_readings())
      messages.note(
          "the kernel's CPU times cannot be read here, so CPU time will rest on the runtime's counter");
    messages.say(fmt::format("Wrote {} ({}, {:.1f} s).", destination,
                             decimal_size(static_cast<double>(recording.size())), seconds));
    if (file) messages.hint("to see what it holds:", next_command());
    return {.exit_code = exit_code};
  }

 private:
  bool is_snapshot() const {
    return options_.profiles == std::vector{heap_profile} && options_.providers.empty();
  }

  record::RecordingPlan plan() const {
    LiveOptions chosen = options_;
    if (chosen.profiles.empty() && chosen.providers.empty()) chosen.profiles = {default_profile};
    record::RecordingPlan plan = chosen.plan();
    plan.session.wants_rundown = !is_snapshot();
    plan.reads_kernel = !is_snapshot();
    plan.writes_heap = is_snapshot();
    return plan;
  }

  std::string next_command() const {
    return fmt::format("pvanalyze {} {}", is_snapshot() ? "heap" : "summary", shell_path(path_));
  }

  LiveOptions options_;
  std::string path_;
};

}  // namespace

std::unique_ptr<Command> make_collect() {
  return std::make_unique<CollectCommand>();
}

}  // namespace pvanalyze
