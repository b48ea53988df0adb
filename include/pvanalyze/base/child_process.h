// A program that this one has started. Ctrl+C does not reach it.
// src/base/posix and src/base/windows implement it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace pvanalyze {

struct ProgramEnd {
  int code = 0;  // as a shell gives it: 128 more than a signal's number
  bool by_signal = false;
};

// Work that the program and its descendants depend on. If this process ends before them, however it does, a
// forked copy of it calls `serve` again and again until they have ended too, and then `finish`. Windows
// cannot fork. There a new copy is started, with `arguments` and this process's id, and calls
// `do_aftercare_for`.
struct Aftercare {
  std::function<void()> serve;
  std::function<void()> finish;
  std::vector<std::string> arguments;
};

// Returns at once on other systems.
void do_aftercare_for(int64_t parent, const std::function<void()>& serve);

struct ProgramStart {
  // Where its standard output and error go.
  enum class Streams : uint8_t { ours, our_error, file };

  std::vector<std::string> words;
  std::map<std::string, std::string> variables;  // besides ours, or in their place
  Streams streams = Streams::ours;
  std::string output_path;  // for Streams::file; it is made anew
  std::optional<Aftercare> aftercare;
};

class ChildProcess {
 public:
  // Looks for the program on the PATH. With aftercare, no other thread may be running. Throws InputError with
  // the system's reason.
  explicit ChildProcess(const ProgramStart& start);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  // Leaves the program running.
  ~ChildProcess();

  int64_t id() const { return id_; }

  // Nothing while it runs.
  std::optional<ProgramEnd> end();

  // Whether it, or anything that it started, still runs.
  bool has_survivors();

  // Both reach its descendants too. On Windows the signal is always Ctrl+Break.
  void signal(int signal_number) const;
  void kill() const;

 private:
  int64_t id_ = 0;
  std::optional<ProgramEnd> end_;
#ifdef _WIN32
  void* process_ = nullptr;
  void* job_ = nullptr;
#else
  void hand_over_to_aftercare();

  int aftercare_process_ = -1;
  int own_pipe_ = -1;          // the writing end, which the aftercare's process sees close when we end
  int descendants_pipe_ = -1;  // the reading end; the program and its descendants hold the other open
#endif
};

}  // namespace pvanalyze
