// A running .NET process, and how to ask it something. Failures throw an InputError that gives the reason
// alone: the caller knows which process it was, and what for.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/base/channel.h"
#include "pvanalyze/record/eventpipe/protocol.h"

namespace pvanalyze::record {

using Instant = std::chrono::steady_clock::time_point;

inline Instant now() {
  return std::chrono::steady_clock::now();
}

// Bounds one wait for a runtime, however slowly its bytes come.
class Deadline {
 public:
  explicit Deadline(Milliseconds patience);

  // How long to wait before the next `check`.
  Milliseconds step() const;

  // Throws once the time is up, or the user has interrupted this wait.
  void check() const;

 private:
  Instant start_ = now();
  Milliseconds patience_;
  int earlier_interrupts_;
};

struct Target {
  int64_t id = 0;
  std::string name;  // its entry assembly, or else its executable
  std::string command_line;
  std::optional<std::string> runtime_version;
  bool is_local = false;      // the system knows it by this id, which is not so from a neighbouring container
  bool is_suspended = false;  // its runtime is known to wait to be resumed
  std::string socket;         // empty if its runtime connects to us
  std::function<Channel(Milliseconds patience)> connect;

  // "Shop (PID 1234)"
  std::string label() const;

  // Takes the names from the runtime's answer, and what that lacks from the system.
  void set_names(const RuntimeInfo& info);

  // Whether its name or command line holds the text, in any case.
  bool matches(std::string_view text) const;
};

struct Reply {
  bool is_success = false;
  std::vector<uint8_t> payload;
};

std::vector<uint8_t> receive(const Channel& channel, size_t count, const Deadline& deadline);
Reply ask(const Channel& channel, const ByteWriter& request, Milliseconds patience);

// Empty for a runtime before .NET 6.
RuntimeInfo ask_for_info(const Channel& channel, Milliseconds patience);

// From a neighbouring container nothing shows whether a runtime waits for this, and it harms none that runs.
void resume(Target& target, Milliseconds patience);

[[noreturn]] void refuse_silence(Milliseconds patience);

}  // namespace pvanalyze::record
