#include "pvanalyze/base/system.h"

#include "wide.h"
// It needs the types of windows.h.
#include <shellapi.h>

#include <algorithm>
#include <thread>

namespace pvanalyze::system {

std::vector<std::string> start(int /*argc*/, char** /*argv*/) {
  for (const DWORD stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
    DWORD mode = 0;
    if (!GetConsoleMode(GetStdHandle(stream), &mode)) continue;
    SetConsoleMode(GetStdHandle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  // `argv` is in the system's code page, which lacks most letters.
  int count = 0;
  wchar_t** const words = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(from_wide(words[i]));
  LocalFree(words);
  return arguments;
}

size_t core_count() {
  return std::max(1U, std::thread::hardware_concurrency());
}

std::optional<size_t> terminal_width() {
  CONSOLE_SCREEN_BUFFER_INFO info{};
  if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_OUTPUT_HANDLE), &info)) return std::nullopt;
  return static_cast<size_t>(info.srWindow.Right - info.srWindow.Left + 1);
}

std::optional<std::tm> local_time(int64_t seconds_since_1970) {
  const auto seconds = static_cast<std::time_t>(seconds_since_1970);
  std::tm fields{};
  if (localtime_s(&fields, &seconds) != 0) return std::nullopt;
  return fields;
}

bool names_a_stream(const std::string& path) {
  return equals_ignoring_case(path, "NUL") || equals_ignoring_case(path, "CON") ||
         path.starts_with(R"(\\.\)");
}

}  // namespace pvanalyze::system
