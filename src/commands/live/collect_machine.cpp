#include <fmt/ranges.h>

#include <thread>

#include "collect_modes.h"
#include "collection.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/record/wpr/session.h"
#include "trigger_rule.h"

namespace pvanalyze {
namespace {

namespace wpr = record::wpr;

// Windows keeps a size, not a time. This is about what a few busy cores write, with context switches.
constexpr uint64_t machine_bytes_per_second = 10'000'000;
constexpr uint64_t smallest_machine_ring_bytes = 64'000'000;

wpr::Plan machine_plan(const CollectOptions& options) {
  wpr::Plan plan{options.plan().session.providers};
  if (!options.keeps_latest()) return plan;
  plan.ring_bytes = options.ring_limits().bytes;
  if (options.keep_time && !options.keep_bytes) {
    const auto seconds =
        std::chrono::ceil<std::chrono::seconds>(*options.keep_time + options.time_after_trigger()).count();
    plan.ring_bytes = std::min(
        *plan.ring_bytes,
        std::max(static_cast<uint64_t>(seconds) * machine_bytes_per_second, smallest_machine_ring_bytes));
  }
  return plan;
}

wpr::Program wpr_program(const CollectOptions& options) {
  return options.wpr_path.empty() ? wpr::Program::of_windows() : wpr::Program{options.wpr_path};
}

// For the Windows prompt, on whatever system it is printed.
std::string wpr_command_line(std::vector<std::string> words) {
  for (std::string& word : words) {
    if (word.find(' ') != std::string::npos) word = fmt::format("\"{}\"", word);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

void print_dry_run(const CollectOptions& options, Session& session) {
  const wpr::Plan plan = machine_plan(options);
  const wpr::CommandLines lines(wpr_program(options), plan, "");
  session.out().write(wpr::profile_xml(plan));
  session.out().print(
      "<!-- Save this as {}. As administrator, start with the first line, and end with one of the "
      "others:\n{}\n{}\n{}\n-->\n",
      lines.profile_path, wpr_command_line(lines.start), wpr_command_line(lines.stop),
      wpr_command_line(lines.cancel));
}

// Windows holds the recording. Saving it ends it, so another is started for the next trigger.
class MachineKeeper final : public Keeper {
 public:
  MachineKeeper(const CollectOptions& options, Destination& destination, Session& session)
      : program_(wpr_program(options)),
        plan_(machine_plan(options)),
        destination_(destination),
        session_(session) {}

  void start() {
    if (recording_) return;
    recording_.emplace(program_, plan_);
    note_now(session_.console(), fmt::format("if pvanalyze is killed, end the recording with: {}",
                                             wpr_command_line(recording_->command_lines().cancel)));
  }

  // ", keeping the latest 300.00 MB"
  std::string extent() const {
    return plan_.ring_bytes ? ", keeping the latest " + decimal_size(static_cast<double>(*plan_.ring_bytes))
                            : "";
  }

  bool try_to_save(Ticks /*until*/) override {
    save();
    start();
    return true;
  }

  void save() {
    say_now(session_.console(), "Saving; Windows may take minutes for that.");
    const wpr::Contents contents =
        recording_->stop_and_save([this](std::string_view bytes) { destination_.write(bytes); });
    recording_.reset();
    say_now(session_.console(), destination_.close(std::nullopt));
    if (plan_.has_samples() && !contents.has_samples)
      session_.messages().warn(
          {"noSamples", "the trace has no CPU samples; another profiler may be using the timer"});
    if (!contents.has_method_names)
      session_.messages().warn(
          {"unnamedFrames", "the trace names no .NET method; either none ran, or the rundown is missing"});
  }

 private:
  Interrupts interrupts_;  // Nothing may end this program while Windows records for it.
  wpr::Program program_;
  wpr::Plan plan_;
  Destination& destination_;
  Session& session_;
  std::optional<wpr::Session> recording_;
};

// The kernel's events cannot be read while they are recorded, so the conditions get a session of their own
// with the runtime. Returns whether anything is left to save.
bool watch_for_triggers(const CollectOptions& options, Attachment& attachment, MachineKeeper& keeper,
                        const Destination& destination, Session& session) {
  check_conditions_for(options, attachment.target());
  record::LiveEvents live;
  record::RuntimeRecorder recorder(attachment.target(), options.plan_for_conditions(), live.sink());
  StopRules rules;
  const auto& trigger = static_cast<TriggerRule&>(
      *rules.emplace_back(std::make_unique<TriggerRule>(options, keeper, destination, session.console())));
  say_now(session.console(), fmt::format("Recording the machine{}{}; {}.", keeper.extent(), trigger.purpose(),
                                         attachment.how_to_stop()));
  const auto progress = [&] { return record::RecordingProgress{attachment.elapsed(), recorder.ticks_now()}; };
  Collection(recorder, progress, attachment, session.console()).run(rules, live, session.messages());
  return trigger.has_unsaved_firing() || destination.saved_count() == 0 || !recorder.is_stopping();
}

}  // namespace

int collect_machine(const CollectOptions& options, Session& session) {
  if (options.is_dry_run) {
    print_dry_run(options, session);
    return 0;
  }
  Destination destination(options, session.console());
  MachineKeeper keeper(options, destination, session);
  if (!options.live.program.empty() && options.live.delay == Milliseconds(0)) keeper.start();
  const bool has_conditions = !options.conditions().empty();
  Attachment attachment(options.live, session.console(),
                        has_conditions ? Attachment::Needs::runtime : Attachment::Needs::any_process);
  destination.name_after(options.live.has_target() ? attachment.target().name : "machine");
  keeper.start();
  attachment.start_clock();

  if (has_conditions) {
    if (watch_for_triggers(options, attachment, keeper, destination, session)) keeper.save();
  } else {
    say_now(session.console(),
            fmt::format("Recording the machine{}; {}.", keeper.extent(), attachment.how_to_stop()));
    while (!attachment.should_stop() && !attachment.has_target_ended())
      std::this_thread::sleep_for(Milliseconds(50));
    keeper.save();
  }
  const int exit_code = attachment.finish(session.messages());
  destination.hint(session.messages(), "summary",
                   options.live.has_target() ? fmt::format(" --process {}", attachment.target().id) : "");
  return exit_code;
}

}  // namespace pvanalyze
