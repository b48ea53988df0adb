// The standard streams are used through their handles and not through the C library, so they are binary.
#include "pvanalyze/base/file.h"

#include <algorithm>
#include <array>
#include <optional>

#include "console_events.h"
#include "mapping.h"
#include "pvanalyze/base/errors.h"
#include "wide.h"

namespace pvanalyze {
namespace {

// The runtime may still be writing the trace, and someone may delete it.
constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

HANDLE native(intptr_t handle) {
  return reinterpret_cast<HANDLE>(handle);
}

intptr_t standard_handle(DWORD which) {
  return reinterpret_cast<intptr_t>(GetStdHandle(which));
}

DWORD portion_of(size_t size) {
  return static_cast<DWORD>(std::min(size, size_t{1} << 30));
}

template <class Error>
intptr_t open_handle(const std::wstring& path, DWORD access, DWORD disposition, DWORD flags = 0) {
  HANDLE handle = CreateFileW(path.c_str(), access, share_all, nullptr, disposition, flags, nullptr);
  if (handle == INVALID_HANDLE_VALUE) throw Error(last_error());
  return reinterpret_cast<intptr_t>(handle);
}

std::optional<std::array<DWORD, 3>> identity_of(HANDLE handle) {
  BY_HANDLE_FILE_INFORMATION info{};
  if (GetFileType(handle) != FILE_TYPE_DISK || !GetFileInformationByHandle(handle, &info))
    return std::nullopt;
  return std::array{info.dwVolumeSerialNumber, info.nFileIndexHigh, info.nFileIndexLow};
}

// A console takes UTF-16 whatever its code page, which then need not be changed under the shell.
void write_console(HANDLE console, std::string_view text) {
  const std::wstring wide = to_wide(text);
  DWORD count = 0;
  for (std::wstring_view rest = wide; !rest.empty(); rest.remove_prefix(count)) {
    if (!WriteConsoleW(console, rest.data(), portion_of(rest.size()), &count, nullptr)) {
      throw OutputError(last_error());
    }
  }
}

std::wstring unfinished_path;  // the file that `create` made last

BOOL WINAPI remove_unfinished(DWORD /*event*/) {
  if (!counts_interrupts) DeleteFileW(unfinished_path.c_str());
  return FALSE;  // The next handler ends the process, or counts the interrupt.
}

}  // namespace

File File::standard_input() {
  return {standard_handle(STD_INPUT_HANDLE), false};
}
File File::standard_output() {
  return {standard_handle(STD_OUTPUT_HANDLE), false};
}
File File::standard_error() {
  return {standard_handle(STD_ERROR_HANDLE), false};
}

File File::open_to_read(const std::string& path) {
  return {open_handle<InputError>(to_wide(path), GENERIC_READ, OPEN_EXISTING), true};
}

File File::open_to_write(const std::string& path) {
  return {open_handle<OutputError>(to_wide(path), GENERIC_WRITE, OPEN_EXISTING), true};
}

File File::create(const std::string& path) {
  File file(open_handle<OutputError>(to_wide(path), GENERIC_WRITE, CREATE_NEW), true);
  unfinished_path = to_wide(path);
  SetConsoleCtrlHandler(remove_unfinished, TRUE);
  return file;
}

File File::temporary() {
  std::array<wchar_t, MAX_PATH + 1> folder{};
  std::array<wchar_t, MAX_PATH + 1> path{};
  if (GetEnvironmentVariableW(L"TMPDIR", folder.data(), MAX_PATH) == 0) GetTempPathW(MAX_PATH, folder.data());
  if (GetTempFileNameW(folder.data(), L"pva", 0, path.data()) == 0) throw OutputError(last_error());
  return {open_handle<OutputError>(path.data(), GENERIC_READ | GENERIC_WRITE, CREATE_ALWAYS,
                                   FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE),
          true};
}

File::~File() {
  if (owned_) CloseHandle(native(handle_));
}

size_t File::read_some(std::span<uint8_t> buffer) const {
  DWORD count = 0;
  if (!ReadFile(native(handle_), buffer.data(), portion_of(buffer.size()), &count, nullptr) &&
      GetLastError() != ERROR_BROKEN_PIPE) {
    throw InputError(last_error());
  }
  return count;
}

// An anonymous pipe cannot be waited for, only looked at. Looking fails at its end, and for a file.
bool File::wait_for_input(std::chrono::milliseconds patience) const {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  DWORD count = 0;
  for (int tries = 0; PeekNamedPipe(native(handle_), nullptr, 0, nullptr, &count, nullptr) && count == 0;
       ++tries) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    Sleep(tries < 1000 ? 0 : 1);  // A real sleep lasts 15 ms, which would throttle a busy writer.
  }
  return true;
}

void File::widen_pipe() const {}

void File::write(std::string_view bytes) const {
  if (is_terminal()) return write_console(native(handle_), bytes);
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    if (WriteFile(native(handle_), bytes.data(), portion_of(bytes.size()), &count, nullptr)) continue;
    const DWORD code = GetLastError();
    if (code == ERROR_NO_DATA || code == ERROR_BROKEN_PIPE || code == ERROR_PIPE_NOT_CONNECTED) {
      throw ClosedPipe();
    }
    throw OutputError(last_error());
  }
}

void File::close() {
  if (std::exchange(owned_, false) && !CloseHandle(native(handle_))) throw OutputError(last_error());
}

// That takes a privilege which few have.
// NOLINTNEXTLINE(readability-convert-member-functions-to-static): other systems need the file
bool File::take_owner_of(const std::string& /*path*/) const {
  return false;
}

bool File::is_terminal() const {
  DWORD mode = 0;
  return GetConsoleMode(native(handle_), &mode) != FALSE;
}

bool File::is_same_as(const std::string& path) const {
  HANDLE handle = CreateFileW(to_wide(path).c_str(), 0, share_all, nullptr, OPEN_EXISTING, 0, nullptr);
  if (handle == INVALID_HANDLE_VALUE) return false;
  const File other(reinterpret_cast<intptr_t>(handle), true);
  const auto mine = identity_of(native(handle_));
  return mine && mine == identity_of(handle);
}

std::unique_ptr<Storage> File::map() const {
  LARGE_INTEGER size{};
  if (GetFileType(native(handle_)) != FILE_TYPE_DISK || !GetFileSizeEx(native(handle_), &size))
    return nullptr;
  return map_handle(native(handle_), static_cast<size_t>(size.QuadPart));
}

}  // namespace pvanalyze
