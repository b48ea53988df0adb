// How a user ends a command that would run for ever. src/base/posix and src/base/windows implement it.
#pragma once

namespace pvanalyze {

// While any exists, Ctrl+C, SIGTERM and SIGHUP are counted and do not end the program.
class Interrupts {
 public:
  Interrupts();
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts();

  static int count();

  // Whether one has come a second or more after the first. `timeout` and sudo deliver one signal twice, which
  // does not count.
  static bool is_repeated();

  // To pass on to a child. SIGTERM if there was none.
  static int last_signal();
};

// While one exists, SIGUSR1 is noted and does not end the program. Windows has no such signal.
class UserSignal {
 public:
  UserSignal();
  UserSignal(const UserSignal&) = delete;
  UserSignal& operator=(const UserSignal&) = delete;
  ~UserSignal();

  // Whether it has come since the last call.
  static bool take();
};

// Watches standard input for Enter. Input that is meant for someone else is left alone: a file, a pipe that
// already holds data, and a terminal while this process is in the background.
class EnterKey {
 public:
  EnterKey();

  bool was_pressed();

 private:
  bool is_watching_ = false;
};

}  // namespace pvanalyze
