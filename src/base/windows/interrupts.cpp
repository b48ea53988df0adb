#include "pvanalyze/base/interrupts.h"

#include <atomic>
#include <csignal>

#include "console_events.h"
#include "wide.h"

namespace pvanalyze {
namespace {

int interrupt_holders;
std::atomic<int> interrupt_count;

BOOL WINAPI count_interrupt(DWORD event) {
  ++interrupt_count;
  // When its console closes, a process lives only as long as this handler runs.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

Interrupts::Interrupts() {
  if (++interrupt_holders > 1) return;
  counts_interrupts = true;
  SetConsoleCtrlHandler(count_interrupt, TRUE);
}

Interrupts::~Interrupts() {
  if (--interrupt_holders > 0) return;
  interrupt_count = 0;
  SetConsoleCtrlHandler(count_interrupt, FALSE);
  counts_interrupts = false;
}

int Interrupts::count() {
  return interrupt_count;
}

bool Interrupts::is_repeated() {
  return interrupt_count > 1;
}

int Interrupts::last_signal() {
  return SIGTERM;
}

UserSignal::UserSignal() = default;
UserSignal::~UserSignal() = default;

bool UserSignal::take() {
  return false;
}

EnterKey::EnterKey() {
  DWORD mode = 0;
  is_watching_ = GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode) != FALSE;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it uses up the input.
bool EnterKey::was_pressed() {
  HANDLE console = GetStdHandle(STD_INPUT_HANDLE);
  INPUT_RECORD record{};
  DWORD count = 0;
  while (is_watching_ && GetNumberOfConsoleInputEvents(console, &count) && count > 0 &&
         ReadConsoleInputW(console, &record, 1, &count)) {
    const KEY_EVENT_RECORD& key = record.Event.KeyEvent;
    if (record.EventType == KEY_EVENT && key.bKeyDown && key.wVirtualKeyCode == VK_RETURN) return true;
  }
  return false;
}

}  // namespace pvanalyze
