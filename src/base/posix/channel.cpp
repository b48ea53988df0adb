#include "pvanalyze/base/channel.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace pvanalyze {
namespace {

int prepared_socket(int descriptor) {
  if (descriptor < 0) return descriptor;
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  fcntl(descriptor, F_SETFL, O_NONBLOCK);
  return descriptor;
}

bool socket_is_ready(intptr_t handle, int16_t readiness, Milliseconds patience) {
  pollfd wanted{static_cast<int>(handle), readiness, 0};
  return poll(&wanted, 1, patience.count() > 0 ? static_cast<int>(patience.count()) : 0) > 0;
}

constexpr size_t longest_socket_path = sizeof(sockaddr_un::sun_path) - 1;

// Calls `connect` or `bind`.
std::error_code use_address(int (*call)(int, const sockaddr*, socklen_t), intptr_t handle,
                            const std::string& path) {
  if (path.size() > longest_socket_path) return std::make_error_code(std::errc::filename_too_long);
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  path.copy(address.sun_path, path.size());
  if (call(static_cast<int>(handle), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
    return {};
  return {errno, std::generic_category()};
}

// A path that leads into a container may be too long for an address. An open folder has a short name.
std::error_code connect_by_open_folder(intptr_t handle, const std::string& path) {
  const size_t slash = path.rfind('/');
  const int folder = open(path.substr(0, slash).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return {errno, std::generic_category()};
  const std::error_code error =
      use_address(::connect, handle, "/proc/self/fd/" + std::to_string(folder) + path.substr(slash));
  close(folder);
  return error;
}

}  // namespace

std::string Channel::default_folder() {
  const char* const chosen = std::getenv("TMPDIR");
  const std::string folder = chosen == nullptr || *chosen == '\0' ? "/tmp" : chosen;
  return folder.ends_with('/') ? folder : folder + '/';
}

bool Channel::exists(const std::string& address) {
  return access(address.c_str(), F_OK) == 0;
}

std::optional<Channel> Channel::connect(const std::string& address, std::error_code& error) {
  Channel channel(prepared_socket(socket(AF_UNIX, SOCK_STREAM, 0)));
  if (channel.handle_ < 0) {
    error = {errno, std::generic_category()};
    return std::nullopt;
  }
  error = address.size() > longest_socket_path ? connect_by_open_folder(channel.handle_, address)
                                               : use_address(::connect, channel.handle_, address);
  if (error) return std::nullopt;
  return channel;
}

Channel::~Channel() {
  if (handle_ != no_handle) close(static_cast<int>(handle_));
}

std::optional<size_t> Channel::read(std::span<uint8_t> buffer, Milliseconds patience) const {
  if (!socket_is_ready(handle_, POLLIN, patience)) return 0;
  const ssize_t count = ::read(static_cast<int>(handle_), buffer.data(), buffer.size());
  if (count > 0) return static_cast<size_t>(count);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
  return std::nullopt;
}

bool Channel::write(Bytes bytes, Milliseconds patience) const {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!bytes.empty()) {
    const auto rest = std::chrono::ceil<Milliseconds>(deadline - std::chrono::steady_clock::now());
    const ssize_t count = send(static_cast<int>(handle_), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes = bytes.subspan(static_cast<size_t>(count));
    } else if (errno != EINTR && (errno != EAGAIN || !socket_is_ready(handle_, POLLOUT, rest))) {
      return false;
    }
  }
  return true;
}

std::optional<int64_t> Channel::peer_process() const {
#ifdef __linux__
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(static_cast<int>(handle_), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid > 0)
    return peer.pid;
#endif
  return std::nullopt;
}

Listener::Listener(std::string address)
    : address_(std::move(address)), handle_(prepared_socket(socket(AF_UNIX, SOCK_STREAM, 0))) {
  std::error_code error = use_address(bind, handle_, address_);
  if (!error && (chmod(address_.c_str(), 0600) != 0 || listen(static_cast<int>(handle_), SOMAXCONN) != 0)) {
    error = {errno, std::generic_category()};
    remove_address();
  }
  if (!error) return;
  close(static_cast<int>(handle_));
  throw std::system_error(error);
}

Listener::~Listener() {
  close(static_cast<int>(handle_));
}

// NOLINTNEXTLINE(readability-make-member-function-const): on Windows each connection takes the handle along.
std::optional<Channel> Listener::accept(Milliseconds patience) {
  if (!socket_is_ready(handle_, POLLIN, patience)) return std::nullopt;
  const int descriptor = prepared_socket(::accept(static_cast<int>(handle_), nullptr, nullptr));
  if (descriptor < 0) return std::nullopt;
  return Channel(descriptor);
}

void Listener::remove_address() const {
  unlink(address_.c_str());
}

}  // namespace pvanalyze
