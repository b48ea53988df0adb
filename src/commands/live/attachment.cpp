#include "attachment.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/process_facts.h"
#include "pvanalyze/record/eventpipe/discovery.h"
#include "status_area.h"

namespace pvanalyze {
namespace {

constexpr Milliseconds attachment_pause{10};

void print_over_status(const Messages& messages, const Console& console) {
  if (console.err_is_terminal) console.err(StatusArea::erasing_text);
  messages.print(console);
}

}  // namespace

void say_now(const Console& console, std::string_view line) {
  Messages messages;
  messages.say(line);
  print_over_status(messages, console);
}

void note_now(const Console& console, std::string_view note) {
  Messages messages;
  messages.note(note);
  print_over_status(messages, console);
}

collector::ProgramEnded to_stored(const ProgramEnd& end) {
  using Cause = collector::ProgramEnded::Cause;
  return {{},
          end.by_signal ? Cause::signal : Cause::exit,
          static_cast<uint32_t>(end.code - (end.by_signal ? 128 : 0))};
}

std::string_view cause_of(record::Ending ending) {
  switch (ending) {
    case record::Ending::whole: break;
    case record::Ending::cut_short: return "died or closed the connection";
    case record::Ending::garbled: return "sent bytes that are not part of a trace";
    case record::Ending::silent: return "did not answer the request to stop";
    case record::Ending::abandoned: return "was not given the time to finish";
  }
  return "";
}

std::optional<Warning> warning_for(record::Ending ending, const record::Target& target, bool is_saved) {
  const std::string_view cause = cause_of(ending);
  if (cause.empty()) return std::nullopt;
  if (!is_saved)
    return Warning{"truncated", fmt::format("{} {}, so its last GCs may be missing", target.label(), cause)};
  return Warning{"truncated", fmt::format("{} {}, so the trace is truncated: it has what had arrived, but no "
                                          "rundown, and some frames may have no names",
                                          target.label(), cause)};
}

Attachment::Attachment(const LiveOptions& options, const Console& console, Needs needs)
    : options_(options), console_(console) {
  if (options.process_id && needs == Needs::any_process) {
    if (!system::process_exists(*options.process_id))
      throw InputError(fmt::format("there is no process {}", *options.process_id));
    target_ = {*options.process_id};
  } else if (options.process_id) {
    target_ = record::find_by_id(*options.process_id, options.patience);
  } else if (!options.socket.empty()) {
    target_ = record::find_by_socket(options.socket, options.patience);
  } else if (options.program.empty() && !options.name.empty()) {
    target_ = record::find_by_name(options.name, options.everywhere, options.patience);
  }
  if (options.program.empty()) {
    enter_.emplace();
  } else if (needs == Needs::any_process) {
    start_any_program();
  } else {
    launch();
  }
  wait_out_delay();
}

void Attachment::start_any_program() {
  try {
    program_ = &any_program_.emplace(ProgramStart{.words = options_.program});
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot start '{}': {}", options_.program.front(), error.what()));
  }
  target_ = {program_->id(), std::string(program_name_of(options_.program.front()))};
}

void Attachment::launch() {
  program_ =
      &launch_.emplace(ProgramStart{options_.program, options_.variables}, options_.name, options_.patience)
           .program();
  const record::Instant start = record::now();
  bool has_explained = false;
  const auto on_waiting = [&] {
    if (Interrupts::count() > 0) throw InputError("the recording was stopped before it began");
    // A script or a build may take any time.
    if (launch_->has_had_visitor() || record::now() - start < options_.patience) return;
    if (options_.has_timeout) {
      throw InputError(
          fmt::format("the program started no .NET runtime within {} s; raise --timeout, or leave it out",
                      std::chrono::duration<double>(options_.patience).count()));
    }
    if (!std::exchange(has_explained, true))
      say_now(console_, "Waiting for the program to start .NET; Ctrl+C stops.");
  };
  try {
    target_ = launch_->wait_for_target(on_waiting);
  } catch (const InputError&) {
    end_program(Interrupts::last_signal());
    throw;
  }
}

void Attachment::wait_out_delay() {
  if (options_.delay == Milliseconds(0)) return;
  if (launch_) record::resume(*target_, options_.patience);
  for (const record::Instant end = record::now() + options_.delay; record::now() < end;) {
    if (program_ != nullptr && !program_->has_survivors())
      throw InputError("the program ended during --delay-seconds");
    if (should_stop()) {
      if (program_ != nullptr) end_program(Interrupts::last_signal());
      throw InputError("the recording was stopped before it began");
    }
    std::this_thread::sleep_for(attachment_pause);
  }
}

Attachment::~Attachment() {
  if (program_ == nullptr || is_finished_) return;
  ChildProcess& program = *program_;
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
  ChildProcess& program = *program_;
  if (!program.end()) program.signal(signal_number);
  const int interrupts = Interrupts::count();
  const record::Instant deadline = record::now() + options_.patience;
  while (!program.end() && record::now() < deadline && Interrupts::count() == interrupts)
    std::this_thread::sleep_for(attachment_pause);
  return program.end();
}

bool Attachment::has_target_ended() {
  if (program_ != nullptr) return !program_->has_survivors();
  return target_ && !system::process_exists(target_->id);
}

std::optional<ProgramEnd> Attachment::await_program(std::optional<Milliseconds> longest) {
  if (program_ == nullptr) return std::nullopt;
  const record::Instant start = record::now();
  while (!program_->end() && !should_stop() && (!longest || record::now() - start < *longest))
    std::this_thread::sleep_for(attachment_pause);
  return program_->end();
}

int Attachment::finish(Messages& messages, bool ends_program) {
  is_finished_ = true;
  if (program_ == nullptr) return 0;
  ChildProcess& program = *program_;
  if (!ends_program) await_program(std::nullopt);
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
