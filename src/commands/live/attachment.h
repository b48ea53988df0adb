// The steps that `collect` and `monitor` share: find or start the process, notice when the user wants to
// stop, and wait for a program that was started to end.
#pragma once

#include <optional>

#include "live_options.h"
#include "pvanalyze/base/interrupts.h"
#include "pvanalyze/commands/framework/messages.h"
#include "pvanalyze/record/eventpipe/launch.h"
#include "pvanalyze/schema/collector/ending_events.h"

namespace pvanalyze {

// Says at once what would otherwise wait until after the result.
void say_now(const Console& console, std::string_view line);
void note_now(const Console& console, std::string_view note);

collector::ProgramEnded to_stored(const ProgramEnd& end);

// What the process did, as in "died or closed the connection". Both give nothing for a whole trace.
std::string_view cause_of(record::Ending ending);
std::optional<Warning> warning_for(record::Ending ending, const record::Target& target, bool is_saved = true);

class Attachment {
 public:
  // For a recording that does not speak to the runtime, any process will do, and only its id is known.
  enum class Needs : uint8_t { runtime, any_process };

  // Returns when the delay is over. Without a process in the options there is no target.
  Attachment(const LiveOptions& options, const Console& console, Needs needs = Needs::runtime);
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;

  // After a failure, ends a program that has not begun its work, and leaves one that has.
  ~Attachment();

  record::Target& target() { return *target_; }

  // The duration counts from here.
  void start_clock() { start_ = record::now(); }
  Milliseconds elapsed() const;

  // "Enter or Ctrl+C stops"
  std::string how_to_stop() const;
  bool should_stop();

  // Whether the user has interrupted again, after the stop had been under way for a moment.
  bool should_abandon();

  bool has_program() const { return program_ != nullptr; }

  // Whether the target, or all of a program that was started, has ended.
  bool has_target_ended();

  // How a program that was started ends by itself. Nothing if the user stops, or the time runs out, before.
  std::optional<ProgramEnd> await_program(std::optional<Milliseconds> longest);

  // Waits for a program that was started, passing on the request to stop, and says how it ended. Returns the
  // code that we should exit with.
  int finish(Messages& messages, bool ends_program = false);

 private:
  void launch();
  void start_any_program();
  void wait_out_delay();
  std::optional<ProgramEnd> end_program(int signal_number);

  const LiveOptions& options_;
  const Console& console_;
  Interrupts interrupts_;
  std::optional<EnterKey> enter_;  // A program that was started has the keyboard.
  std::optional<record::Launch> launch_;
  std::optional<ChildProcess> any_program_;
  ChildProcess* program_ = nullptr;  // of one of those two
  std::optional<record::Target> target_;
  std::optional<record::Instant> start_;
  std::optional<record::Instant> stop_;
  int interrupts_at_stop_ = 0;
  bool is_finished_ = false;
};

}  // namespace pvanalyze
