// What a run has to say besides its result. It is printed after the result, where it will be seen.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/commands/framework/console.h"
#include "pvanalyze/trace/remarks.h"

namespace pvanalyze {

struct SourceTraits;
struct Topic;

class Messages {
 public:
  struct Line {
    std::string_view label;  // "warning", "note", "hint", "error", or empty
    std::string text;
    std::string command;  // of a hint

    bool operator==(const Line&) const = default;
  };

  void show_secrets() { secrets_ = Secrets::shown; }

  // The trace has a fault that bears on the result. It fails `--strict`.
  void warn(const Warning& warning);

  // A doubt about an estimate.
  void note(std::string_view message) { add("note", message); }

  // Why the result is empty, or what to do next. The command is set on a line of its own.
  void hint(std::string_view message, std::string_view command = {});

  // The lines that record the topic, with the tools that suit such a source, follow the message.
  void hint(std::string_view message, const Topic& to_record, const SourceTraits& source);

  void fail_gate(std::string_view message);
  void error(std::string_view message) { add("error", message); }
  void say(std::string_view line) { add("", line); }
  // A line that ends all messages, such as where the result went.
  void say_last(std::string_view line);

  const std::vector<Line>& lines() const { return lines_; }
  bool has_warnings() const { return has_warnings_; }
  bool has_failed_gate() const { return has_failed_gate_; }

  // For a result that nobody read: drops all but the warnings and the errors.
  void keep_only_faults();

  void print(const Console& console) const;

 private:
  void add(std::string_view label, std::string_view text, std::string_view command = {});
  std::string shown(std::string_view text) const;

  Secrets secrets_ = Secrets::masked;
  std::vector<Line> lines_;
  std::vector<std::string> last_lines_;
  bool has_warnings_ = false;
  bool has_failed_gate_ = false;
};

}  // namespace pvanalyze
