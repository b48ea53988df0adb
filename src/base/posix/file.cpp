#include "pvanalyze/base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "mapping.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/interrupts.h"

namespace pvanalyze {
namespace {

std::string last_error() {
  return std::generic_category().message(errno);
}

int descriptor_of(intptr_t handle) {
  return static_cast<int>(handle);
}

// Whether a failed read or write is worth another try. A parent may have made our streams non-blocking.
bool can_retry(intptr_t handle, int16_t readiness) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd wanted{descriptor_of(handle), readiness, 0};
  return poll(&wanted, 1, -1) >= 0 || errno == EINTR;
}

// The file that `create` made last. A signal handler can use only what needs no allocation.
std::array<char, PATH_MAX> unfinished_path;

void remove_unfinished_and_die(int signal_number) {
  unlink(unfinished_path.data());
  (void)std::signal(signal_number, SIG_DFL);
  (void)std::raise(signal_number);
}

void remove_when_interrupted(const std::string& path) {
  if (path.size() >= unfinished_path.size()) return;
  unfinished_path[path.copy(unfinished_path.data(), path.size())] = '\0';
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that is ignored or handled does not end the program.
    struct sigaction current {};
    sigaction(signal_number, nullptr, &current);
    if (current.sa_handler == SIG_DFL) (void)std::signal(signal_number, remove_unfinished_and_die);
  }
}

}  // namespace

File File::standard_input() {
  return {STDIN_FILENO, false};
}

File File::standard_output() {
  return {STDOUT_FILENO, false};
}

File File::standard_error() {
  return {STDERR_FILENO, false};
}

File File::open_to_read(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw InputError(last_error());
  return {descriptor, true};
}

File File::open_to_write(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (descriptor < 0) throw OutputError(last_error());
  return {descriptor, true};
}

File File::create(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) throw OutputError(last_error());
  remove_when_interrupted(path);
  return {descriptor, true};
}

File File::temporary() {
  const char* const chosen = std::getenv("TMPDIR");
  for (const char* const folder : {chosen, "/tmp", "/var/tmp"}) {
    if (folder == nullptr || *folder == '\0') continue;
    std::string path = std::string(folder) + "/pvanalyze-XXXXXX";
    const int descriptor = mkstemp(path.data());
    if (descriptor < 0) continue;
    unlink(path.c_str());
    return {descriptor, true};
  }
#ifdef __linux__
  // A bare container may have nowhere to write.
  if (const int descriptor = memfd_create("pvanalyze", MFD_CLOEXEC); descriptor >= 0)
    return {descriptor, true};
#endif
  throw OutputError(last_error());
}

File::~File() {
  if (owned_) ::close(descriptor_of(handle_));
}

size_t File::read_some(std::span<uint8_t> buffer) const {
  while (true) {
    const ssize_t count = ::read(descriptor_of(handle_), buffer.data(), buffer.size());
    if (count >= 0) return static_cast<size_t>(count);
    if (!can_retry(handle_, POLLIN)) throw InputError(last_error());
  }
}

bool File::wait_for_input(std::chrono::milliseconds patience) const {
  pollfd wanted{descriptor_of(handle_), POLLIN, 0};
  return poll(&wanted, 1, static_cast<int>(patience.count())) > 0;
}

void File::widen_pipe() const {
#ifdef F_SETPIPE_SZ
  fcntl(descriptor_of(handle_), F_SETPIPE_SZ, 1 << 20);
#endif
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_of(handle_), bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<size_t>(count));
    } else if (errno == EPIPE) {
      throw ClosedPipe();
    } else if (!can_retry(handle_, POLLOUT)) {
      throw OutputError(last_error());
    }
    if (!bytes.empty() && Interrupts::is_repeated()) throw OutputError("its reader takes no more");
  }
}

void File::close() {
  if (std::exchange(owned_, false) && ::close(descriptor_of(handle_)) != 0) throw OutputError(last_error());
}

bool File::take_owner_of(const std::string& path) const {
  struct stat other {};
  return stat(path.c_str(), &other) == 0 && fchown(descriptor_of(handle_), other.st_uid, other.st_gid) == 0;
}

bool File::is_terminal() const {
  return isatty(descriptor_of(handle_)) == 1;
}

bool File::is_same_as(const std::string& path) const {
  struct stat mine {};
  struct stat other {};
  return fstat(descriptor_of(handle_), &mine) == 0 && stat(path.c_str(), &other) == 0 &&
         mine.st_dev == other.st_dev && mine.st_ino == other.st_ino;
}

std::unique_ptr<Storage> File::map() const {
  struct stat status {};
  if (fstat(descriptor_of(handle_), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  return map_descriptor(descriptor_of(handle_), static_cast<size_t>(status.st_size));
}

}  // namespace pvanalyze
