// A pipe can be waited on only if all its use is asynchronous. So each call begins an operation, waits for
// it, and takes it back if the time runs out.
#include "pvanalyze/base/channel.h"

#include <algorithm>

#include "owned_handle.h"
#include "wide.h"

namespace pvanalyze {
namespace {

constexpr DWORD pipe_buffer_size = 1 << 16;

HANDLE pipe_of(intptr_t handle) {
  return reinterpret_cast<HANDLE>(handle);
}

struct PipeResult {
  DWORD error = ERROR_SUCCESS;  // ERROR_OPERATION_ABORTED if the time ran out
  DWORD count = 0;
};

template <class Begin>
PipeResult await_pipe(HANDLE pipe, Milliseconds patience, Begin begin) {
  const OwnedHandle done(CreateEventW(nullptr, TRUE, FALSE, nullptr));
  OVERLAPPED operation{};
  operation.hEvent = done.get();
  if (!begin(&operation)) {
    if (GetLastError() != ERROR_IO_PENDING) return {GetLastError()};
    const auto wait_ms = static_cast<DWORD>(std::clamp<int64_t>(patience.count(), 0, INFINITE - 1));
    if (WaitForSingleObject(done.get(), wait_ms) != WAIT_OBJECT_0) CancelIoEx(pipe, &operation);
  }
  // It may have succeeded just before it was taken back.
  PipeResult result;
  if (!GetOverlappedResult(pipe, &operation, &result.count, TRUE)) result.error = GetLastError();
  return result;
}

intptr_t new_pipe_instance(const std::string& address, DWORD flags) {
  return reinterpret_cast<intptr_t>(CreateNamedPipeW(
      to_wide(address).c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags, PIPE_REJECT_REMOTE_CLIENTS,
      PIPE_UNLIMITED_INSTANCES, pipe_buffer_size, pipe_buffer_size, 0, nullptr));
}

std::error_code last_pipe_error() {
  switch (const DWORD code = GetLastError()) {
    case ERROR_FILE_NOT_FOUND: return std::make_error_code(std::errc::no_such_file_or_directory);
    case ERROR_ACCESS_DENIED: return std::make_error_code(std::errc::permission_denied);
    case ERROR_PIPE_BUSY: return std::make_error_code(std::errc::resource_unavailable_try_again);
    default: return {static_cast<int>(code), std::system_category()};
  }
}

}  // namespace

std::string Channel::default_folder() {
  return R"(\\.\pipe\)";
}

bool Channel::exists(const std::string& address) {
  return WaitNamedPipeW(to_wide(address).c_str(), 1) || GetLastError() == ERROR_SEM_TIMEOUT;
}

std::optional<Channel> Channel::connect(const std::string& address, std::error_code& error) {
  // The other side may learn who we are, but not act as us.
  HANDLE pipe = CreateFileW(to_wide(address).c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
                            FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, nullptr);
  if (pipe == INVALID_HANDLE_VALUE) {
    error = last_pipe_error();
    return std::nullopt;
  }
  error.clear();
  return Channel(reinterpret_cast<intptr_t>(pipe));
}

Channel::~Channel() {
  if (handle_ != no_handle) CloseHandle(pipe_of(handle_));
}

std::optional<size_t> Channel::read(std::span<uint8_t> buffer, Milliseconds patience) const {
  const PipeResult result = await_pipe(pipe_of(handle_), patience, [&](OVERLAPPED* operation) {
    return ReadFile(pipe_of(handle_), buffer.data(), static_cast<DWORD>(buffer.size()), nullptr, operation);
  });
  if (result.error != ERROR_SUCCESS && result.error != ERROR_OPERATION_ABORTED) return std::nullopt;
  return result.count;
}

bool Channel::write(Bytes bytes, Milliseconds patience) const {
  const PipeResult result = await_pipe(pipe_of(handle_), patience, [&](OVERLAPPED* operation) {
    return WriteFile(pipe_of(handle_), bytes.data(), static_cast<DWORD>(bytes.size()), nullptr, operation);
  });
  return result.error == ERROR_SUCCESS && result.count == bytes.size();
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): Linux needs the handle.
std::optional<int64_t> Channel::peer_process() const {
  return std::nullopt;
}

Listener::Listener(std::string address)
    : address_(std::move(address)), handle_(new_pipe_instance(address_, FILE_FLAG_FIRST_PIPE_INSTANCE)) {
  if (handle_ == Channel::no_handle) throw std::system_error(last_pipe_error());
}

Listener::~Listener() {
  CloseHandle(pipe_of(handle_));
}

std::optional<Channel> Listener::accept(Milliseconds patience) {
  const DWORD error = await_pipe(pipe_of(handle_), patience, [this](OVERLAPPED* operation) {
                        return ConnectNamedPipe(pipe_of(handle_), operation);
                      }).error;
  // The last two say that a client came before we asked, and perhaps has gone again.
  if (error != ERROR_SUCCESS && error != ERROR_PIPE_CONNECTED && error != ERROR_NO_DATA) return std::nullopt;
  return Channel(std::exchange(handle_, new_pipe_instance(address_, 0)));
}

void Listener::remove_address() const {}

}  // namespace pvanalyze
