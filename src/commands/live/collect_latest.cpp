#include "collect_modes.h"
#include "collection.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/record/naming_sink.h"
#include "pvanalyze/record/ring/rundown_fetcher.h"
#include "snapshot_memory.h"
#include "trigger_rule.h"

namespace pvanalyze {
namespace {

// Records into a ring, and saves that with the names that its stacks need.
class RingKeeper final : public Keeper {
 public:
  RingKeeper(const CollectOptions& options, record::Target& target, const record::RecordingPlan& plan,
             Destination& destination, const Console& console)
      : limits_(options.ring_limits()),
        ring_(limits_),
        pdbs_(record::PdbSearch::of(target)),
        destination_(destination),
        console_(console) {
    sinks_.include(ring_);
    sinks_.include(live_.sink());
    recorder_.emplace(target, plan, sinks_);
    rundowns_.emplace(target, recorder_->session(), plan.patience, ring_.code());
  }

  record::RuntimeRecorder& recorder() { return *recorder_; }
  record::LiveEvents& live() { return live_; }
  uint64_t size() const { return ring_.size(); }

  // "30 s"
  std::string extent() const {
    if (!limits_.time) return decimal_size(static_cast<double>(limits_.bytes));
    return fmt::format("{} s", std::chrono::duration<double>(*limits_.time).count());
  }

  void advance(const record::RecordingProgress& progress) override {
    if (!recorder_->is_stopping() && !recorder_->ending()) ring_.advance_to(progress.ticks);
    // A rundown would add its own work to the moments after a trigger.
    rundowns_->advance(!recorder_->is_stopping() && !is_holding_);
  }

  void on_firing(const collector::TriggerFired& fired) override {
    recorder_->add(fired);
    ring_.hold(static_cast<Ticks>(fired.ticks), static_cast<Ticks>(fired.since_ticks));
    is_holding_ = true;
  }

  bool is_full() const override { return ring_.is_full(); }

  bool try_to_save(Ticks until) override {
    if (recorder_->is_stopping()) return false;  // The session's own rundown is on its way.
    if (std::exchange(is_holding_, false)) {
      rundowns_->hurry();
      rundowns_->advance(true);
    }
    if (rundowns_->is_busy() || !ring_.has_all_until(until)) return false;
    save(until);
    return true;
  }

  void save(Ticks until) {
    const bool is_short = ring_.is_short_of_time();
    record::TraceWriter writer([this](std::string_view bytes) { destination_.write(bytes); });
    record::NamingSink named(pdbs_, writer);
    const double length_ms = ring_.save(named, until);
    for (const std::string& note : named.notes()) note_now(console_, note);
    if (is_short) {
      note_now(console_, fmt::format("the latest {} did not fit in {}; give --keep a size too", extent(),
                                     decimal_size(static_cast<double>(limits_.bytes))));
    }
    say_now(console_, destination_.close(length_ms / 1000));
  }

 private:
  record::RingLimits limits_;
  record::Ring ring_;
  record::PdbSearch pdbs_;
  record::LiveEvents live_;
  record::SinkGroup sinks_;
  std::optional<record::RuntimeRecorder> recorder_;
  // It is destroyed first: while it is unread, the runtime does not hear the recorder's last request.
  std::optional<record::RundownFetcher> rundowns_;
  Destination& destination_;
  const Console& console_;
  bool is_holding_ = false;
};

// A script may go on for long, and until the ring is saved it is only in memory.
void store_program_end(record::RuntimeRecorder& recorder, Attachment& attachment) {
  constexpr Milliseconds time_to_exit{2000};
  const std::optional<ProgramEnd> end =
      attachment.await_program(recorder.is_stopping() ? Milliseconds(0) : time_to_exit);
  if (end) recorder.add(to_stored(*end));
  if (recorder.ending() == record::Ending::cut_short && (!end || end->code == 0))
    recorder.add(collector::ProgramEnded{{}, collector::ProgramEnded::Cause::unknown});
}

}  // namespace

int collect_latest(const CollectOptions& options, Session& session) {
  const Console& console = session.console();
  Destination destination(options, console);
  Attachment attachment(options.live, console);
  record::Target& target = attachment.target();
  destination.name_after(target.name);
  check_conditions_for(options, target);

  record::RecordingPlan plan = options.plan();
  if (takes_snapshot(plan.session))
    fit_snapshot_to_memory(plan.session, target, {options.is_forced, options.live.buffer_mb.has_value()},
                           console);
  RingKeeper keeper(options, target, plan, destination, console);
  record::RuntimeRecorder& recorder = keeper.recorder();
  StopRules rules;
  const auto& trigger = static_cast<TriggerRule&>(
      *rules.emplace_back(std::make_unique<TriggerRule>(options, keeper, destination, console)));
  attachment.start_clock();
  say_now(console, fmt::format("Recording {}, keeping the latest {}{}; {}.", target.label(), keeper.extent(),
                               trigger.purpose(), attachment.how_to_stop()));
  for (const std::string& note : recorder.notes()) note_now(console, note);

  Messages& messages = session.messages();
  const auto progress = [&] {
    return record::RecordingProgress{attachment.elapsed(), recorder.ticks_now(), keeper.size()};
  };
  Collection(recorder, progress, attachment, console).run(rules, keeper.live(), messages);
  store_program_end(recorder, attachment);
  recorder.close();
  if (trigger.has_unsaved_firing() || destination.saved_count() == 0 || !recorder.is_stopping())
    keeper.save(latest_ticks);

  if (recorder.ending() != record::Ending::whole)
    messages.note(fmt::format("{} {}; the trace has what had arrived until then", target.label(),
                              cause_of(*recorder.ending())));
  warn_of_lost_events(recorder, "a trigger may have been missed, and counts may be too low", messages);
  // A trigger is no reason to end a program.
  if (attachment.has_program() && !attachment.should_stop() && !attachment.has_target_ended())
    say_now(console, "The program runs on, unrecorded; Ctrl+C ends it.");
  const int exit_code = attachment.finish(messages);
  destination.hint(messages, "summary");
  return exit_code;
}

}  // namespace pvanalyze
