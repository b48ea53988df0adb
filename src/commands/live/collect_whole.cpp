#include "collect_modes.h"
#include "collection.h"
#include "pvanalyze/analysis/overview/profiles.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/record/naming_sink.h"
#include "snapshot_memory.h"
#include "snapshot_rule.h"
#include "trigger_rule.h"

namespace pvanalyze {
namespace {

// The file has everything already, but for the trigger.
struct FileKeeper final : Keeper {
  void on_firing(const collector::TriggerFired& fired) override { recorder->add(fired); }

  record::RuntimeRecorder* recorder = nullptr;
};

}  // namespace

void warn_of_lost_events(const record::RuntimeRecorder& recorder, std::string_view effect,
                         Messages& messages) {
  if (recorder.lost_events() == 0) return;
  messages.warn(
      {"lostEvents", fmt::format("{} did not fit in the runtime's buffer, so {}; raise --buffersize",
                                 counted(recorder.lost_events(), "event"), effect)});
}

int collect_whole(const CollectOptions& options, Session& session) {
  const Console& console = session.console();
  Destination destination(options, console);
  Attachment attachment(options.live, console);
  record::Target& target = attachment.target();
  destination.name_after(target.name);

  record::RecordingPlan plan = options.plan();
  if (takes_snapshot(plan.session))
    fit_snapshot_to_memory(plan.session, target, {options.is_forced, options.live.buffer_mb.has_value()},
                           console);
  const bool is_snapshot = options.is_snapshot_alone();
  FileKeeper keeper;
  StopRules rules;
  if (options.live.has_profile(heap_profile))
    rules.push_back(std::make_unique<SnapshotRule>(target, plan, is_snapshot));
  if (options.has_stopping_event())
    rules.push_back(std::make_unique<TriggerRule>(options, keeper, destination, console));

  record::TraceWriter writer([&destination](std::string_view bytes) { destination.write(bytes); });
  record::NamingSink named(record::PdbSearch::of(target), writer);
  record::LiveEvents live;
  record::SinkGroup sinks;
  sinks.include(named);
  if (!rules.empty()) sinks.include(live.sink());
  record::RuntimeRecorder recorder(target, plan, sinks);
  keeper.recorder = &recorder;
  attachment.start_clock();
  say_now(console, fmt::format("Recording {} to {}; {}.", target.label(), destination.label(),
                               is_snapshot ? "it stops after one snapshot" : attachment.how_to_stop()));
  for (const std::string& note : recorder.notes()) note_now(console, note);

  Messages& messages = session.messages();
  const auto progress = [&] {
    if (!options.has_stopping_event() && UserSignal::take())
      note_now(console, "SIGUSR1 saves a trace only with --keep or --trigger; this recording goes on");
    return record::RecordingProgress{attachment.elapsed(), recorder.ticks_now(), destination.size()};
  };
  Collection(recorder, progress, attachment, console).run(rules, live, messages);
  const double seconds = std::chrono::duration<double>(attachment.elapsed()).count();
  const bool was_stopped = recorder.is_stopping();
  if (const auto end = attachment.await_program(was_stopped ? std::optional(Milliseconds(0)) : std::nullopt))
    recorder.add(to_stored(*end));
  recorder.close();
  const std::string written = destination.close(seconds);

  const int exit_code = attachment.finish(messages, was_stopped);
  for (const std::string& note : named.notes()) messages.note(note);
  if (const std::optional<Warning> warning = warning_for(*recorder.ending(), target)) messages.warn(*warning);
  warn_of_lost_events(
      recorder, is_snapshot ? "the snapshot is not whole" : "counts and totals will be too low", messages);
  messages.say(written);
  destination.hint(messages, is_snapshot ? "heap" : "summary");
  return exit_code;
}

}  // namespace pvanalyze
