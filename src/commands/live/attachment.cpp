#include "attachment.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/record/eventpipe/discovery.h"

namespace pvanalyze {
namespace {

constexpr Milliseconds attachment_pause{10};

}  // namespace

void say_now(const Console& console, std::string_view line) {
  Messages messages;
  messages.say(line);
  messages.print(console);
}

void note_now(const Console& console, std::string_view note) {
  Messages messages;
  messages.note(note);
  messages.print(console);
}

std::optional<Warning> warning_for(record::Ending ending, const record::Target& target, bool is_saved) {
  std::string_view cause;
  switch (ending) {
    case record::Ending::whole: return std::nullopt;
    case record::Ending::cut_short: cause = "died or closed the connection"; break;
    case record::Ending::garbled: cause = "sent bytes that are not part of a trace"; break;
    case record::Ending::silent: cause = "did not answer the request to stop"; break;
    case record::Ending::abandoned: cause = "was not given the time to finish"; break;
  }
  if (!is_saved)
    return Warning{"truncated", fmt::format("{} {}, so its last GCs may be missing", target.label(), cause)};
  return Warning{"truncated", fmt::format("{} {}, so the trace is truncated: it has what had arrived, but no "
                                          "rundown, and some frames may have no names",
                                          target.label(), cause)};
}

Attachment::Attachment(const LiveOptions& options, const Console& console)
    : options_(options), console_(console) {
  if (options.duration_lacks_unit)
    note_now(console,
             fmt::format("--duration {0} is {0} ms; seconds are written {0}s", options.duration->count()));
  if (options.process_id) {
    target_ = record::find_by_id(*options.process_id, options.patience);
  } else if (options.program.empty() && !options.name.empty()) {
    target_ = record::find_by_name(options.name, options.everywhere, options.patience);
  }
  interrupts_.emplace();
  if (options.program.empty()) {
    enter_.emplace();
  } else {
    launch();
  }
  wait_out_delay();
}

void Attachment::launch() {
  launch_.emplace(options_.program, options_.name, options_.patience);
  try {
    target_ = launch_->wait_for_target([] { return Interrupts::count() > 0; });
  } catch (const InputError&) {
    end_program(Interrupts::last_signal());
    throw;
  }
}

void Attachment::wait_out_delay() {
  if (options_.delay == Milliseconds(0)) return;
  if (launch_) record::resume(*target_, options_.patience);
  for (const record::Instant end = record::now() + options_.delay; record::now() < end;) {
    if (launch_ && !launch_->program().has_survivors())
      throw InputError("the program ended during --delay-seconds");
    if (should_stop()) {
      if (launch_) end_program(Interrupts::last_signal());
      throw InputError("the recording was stopped before it began");
    }
    std::this_thread::sleep_for(attachment_pause);
  }
}

Attachment::~Attachment() {
  if (!launch_ || is_finished_) return;
  ChildProcess& program = launch_->program();
  if (target_->is_suspended) {
    program.kill();
    end_program(SIGTERM);
  } else if (!program.end()) {
    note_now(console_, fmt::format("the program still runs, as PID {}", program.id()));
  }
}

Milliseconds Attachment::elapsed() const {
  return start_ ? std::chrono::duration_cast<Milliseconds>(record::now() - *start_) : Milliseconds(0);
}

std::string Attachment::how_to_stop() const {
  const std::string_view keys = enter_ ? "Enter or Ctrl+C" : "Ctrl+C";
  if (!options_.duration) return fmt::format("{} stops", keys);
  return fmt::format("it stops after {} s, or with {}",
                     std::chrono::duration<double>(*options_.duration).count(), keys);
}

bool Attachment::should_stop() {
  const bool is_time_up = options_.duration && elapsed() >= *options_.duration;
  if (!stop_ && (is_time_up || Interrupts::count() > 0 || (enter_ && enter_->was_pressed()))) {
    stop_ = record::now();
    interrupts_at_stop_ = Interrupts::count();
  }
  return stop_.has_value();
}

bool Attachment::should_abandon() {
  if (!stop_) return false;
  // `timeout` and sudo deliver one signal twice.
  if (record::now() - *stop_ < std::chrono::seconds(1)) interrupts_at_stop_ = Interrupts::count();
  return Interrupts::count() > std::max(1, interrupts_at_stop_);
}

std::optional<ProgramEnd> Attachment::end_program(int signal_number) {
  ChildProcess& program = launch_->program();
  if (!program.end()) program.signal(signal_number);
  const int interrupts = Interrupts::count();
  const record::Instant deadline = record::now() + options_.patience;
  while (!program.end() && record::now() < deadline && Interrupts::count() == interrupts)
    std::this_thread::sleep_for(attachment_pause);
  return program.end();
}

int Attachment::finish(Messages& messages, bool ends_program) {
  is_finished_ = true;
  if (!launch_) return 0;
  ChildProcess& program = launch_->program();
  while (!ends_program && !program.end() && !should_stop()) std::this_thread::sleep_for(attachment_pause);
  const bool was_asked = !program.end();
  const std::optional<ProgramEnd> end = end_program(Interrupts::last_signal());
  if (!end) {
    messages.note(
        fmt::format("the program did not end when asked to, and still runs as PID {}", program.id()));
    return 0;
  }
  const std::string how = end->by_signal ? fmt::format("ended by signal {}", end->code - 128)
                                         : fmt::format("exited with code {}", end->code);
  messages.say(fmt::format("The program {}{}.", was_asked ? "was asked to end, and " : "", how));
  return options_.passes_exit_code ? end->code : 0;
}

}  // namespace pvanalyze
