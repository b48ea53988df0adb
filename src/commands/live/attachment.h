// The steps that `collect` and `monitor` share: find or start the process, notice when the user wants to
// stop, and wait for a program that was started to end.
#pragma once

#include <optional>

#include "live_options.h"
#include "pvanalyze/base/interrupts.h"
#include "pvanalyze/commands/framework/messages.h"
#include "pvanalyze/record/eventpipe/launch.h"

namespace pvanalyze {

// Says at once what would otherwise wait until after the result.
void say_now(const Console& console, std::string_view line);
void note_now(const Console& console, std::string_view note);

// Nothing for a whole trace.
std::optional<Warning> warning_for(record::Ending ending, const record::Target& target, bool is_saved = true);

class Attachment {
 public:
  // Returns when the delay is over. Without a process in the options there is no target.
  Attachment(const LiveOptions& options, const Console& console);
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

  // Waits for a program that was started, passing on the request to stop, and says how it ended. Returns the
  // code that we should exit with.
  int finish(Messages& messages, bool ends_program = false);

 private:
  void launch();
  void wait_out_delay();
  std::optional<ProgramEnd> end_program(int signal_number);

  const LiveOptions& options_;
  const Console& console_;
  std::optional<Interrupts> interrupts_;
  std::optional<EnterKey> enter_;  // A program that was started has the keyboard.
  std::optional<record::Launch> launch_;
  std::optional<record::Target> target_;
  std::optional<record::Instant> start_;
  std::optional<record::Instant> stop_;
  int interrupts_at_stop_ = 0;
  bool is_finished_ = false;
};

}  // namespace pvanalyze
