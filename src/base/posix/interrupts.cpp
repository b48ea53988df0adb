#include "pvanalyze/base/interrupts.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>

namespace pvanalyze {
namespace {

constexpr std::array interrupting_signals{SIGINT, SIGTERM, SIGHUP};

std::array<void (*)(int), interrupting_signals.size()> earlier_handlers;
int interrupt_holders;
std::atomic<int> interrupt_count;
std::atomic<int> last_interrupt;
std::atomic<std::chrono::steady_clock::time_point> first_interrupt_time;
std::atomic<bool> is_interrupt_repeated;
std::atomic<bool> has_user_signal;

void count_interrupt(int signal_number) {
  const auto now = std::chrono::steady_clock::now();
  if (interrupt_count == 0) first_interrupt_time = now;
  if (now - first_interrupt_time.load() >= std::chrono::seconds(1)) is_interrupt_repeated = true;
  last_interrupt = signal_number;
  ++interrupt_count;
}

// Unlike std::signal, this lets a call that waits, such as a write to a full pipe, return.
auto set_waking_handler(int signal_number, void (*handler)(int)) {
  struct sigaction action {};
  struct sigaction earlier {};
  action.sa_handler = handler;
  sigaction(signal_number, &action, &earlier);
  return earlier.sa_handler;
}

bool standard_input_is_ready() {
  pollfd wanted{STDIN_FILENO, POLLIN, 0};
  return poll(&wanted, 1, 0) > 0;
}

}  // namespace

Interrupts::Interrupts() {
  if (++interrupt_holders > 1) return;
  last_interrupt = SIGTERM;
  for (size_t index = 0; index < interrupting_signals.size(); ++index) {
    const int signal_number = interrupting_signals[index];
    earlier_handlers[index] = set_waking_handler(signal_number, count_interrupt);
    // Under nohup. A script's background job ignores SIGINT too, but whoever sends it one means it.
    if (signal_number == SIGHUP && earlier_handlers[index] == SIG_IGN) (void)std::signal(SIGHUP, SIG_IGN);
  }
}

Interrupts::~Interrupts() {
  if (--interrupt_holders > 0) return;
  for (size_t index = 0; index < interrupting_signals.size(); ++index)
    (void)std::signal(interrupting_signals[index], earlier_handlers[index]);
  interrupt_count = 0;
  is_interrupt_repeated = false;
}

int Interrupts::count() {
  return interrupt_count;
}

bool Interrupts::is_repeated() {
  return is_interrupt_repeated;
}

int Interrupts::last_signal() {
  return last_interrupt;
}

UserSignal::UserSignal() {
  (void)std::signal(SIGUSR1, [](int /*signal_number*/) { has_user_signal = true; });
}

UserSignal::~UserSignal() {
  (void)std::signal(SIGUSR1, SIG_DFL);
}

bool UserSignal::take() {
  return has_user_signal.exchange(false);
}

EnterKey::EnterKey() {
  struct stat status {};
  const bool is_pipe = fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
  is_watching_ = isatty(STDIN_FILENO) == 1 || (is_pipe && !standard_input_is_ready());
}

bool EnterKey::was_pressed() {
  if (!is_watching_ || !standard_input_is_ready()) return false;
  const pid_t foreground = tcgetpgrp(STDIN_FILENO);
  if (foreground > 0 && foreground != getpgrp()) return false;
  char letter = 0;
  while (is_watching_ && standard_input_is_ready()) {
    is_watching_ = read(STDIN_FILENO, &letter, 1) == 1;
    if (is_watching_ && (letter == '\n' || letter == '\r')) return true;
    is_watching_ = is_watching_ && isatty(STDIN_FILENO) == 1;
  }
  return false;
}

}  // namespace pvanalyze
