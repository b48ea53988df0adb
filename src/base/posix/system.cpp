#include "pvanalyze/base/system.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <thread>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace pvanalyze::system {

namespace {

// The first touch of each page of the heap is a fault, and on a trace of 60 MB those take a tenth of the
// time. So glibc is told to keep one heap and not to hand it back, and the first part of it may get huge
// pages.
void prepare_heap() {
#ifdef __GLIBC__
  constexpr int first_part = 16 << 20;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, first_part / 4);
  mallopt(M_TRIM_THRESHOLD, 2 * first_part);
  mallopt(M_TOP_PAD, first_part);
  auto* const begin = static_cast<char*>(sbrk(0));
  void* const volatile forces_growth = std::malloc(first_part / 16);
  std::free(forces_growth);
  madvise(begin, static_cast<size_t>(static_cast<char*>(sbrk(0)) - begin), MADV_HUGEPAGE);
#endif
}

// The next file that is opened would get a closed stream's number, and with it all that is printed. What
// takes its place is opened the wrong way round, so that using it still fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    const bool is_closed = fcntl(stream, F_GETFD) < 0;
    // A bare container may have no /dev.
    if (is_closed && open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0) open("/", O_RDONLY);
  }
}

}  // namespace

std::vector<std::string> start(int argc, char** argv) {
  occupy_closed_streams();
  prepare_heap();
  // A closed pipe and a file-size limit then come back as errors from `write`.
  (void)std::signal(SIGPIPE, SIG_IGN);
  (void)std::signal(SIGXFSZ, SIG_IGN);
  return {argv + std::min(argc, 1), argv + argc};
}

size_t core_count() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return static_cast<size_t>(CPU_COUNT(&allowed));
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

std::optional<size_t> terminal_width() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

std::optional<std::tm> local_time(int64_t seconds_since_1970) {
  const auto seconds = static_cast<std::time_t>(seconds_since_1970);
  std::tm fields{};
  if (localtime_r(&seconds, &fields) == nullptr) return std::nullopt;
  return fields;
}

bool names_a_stream(const std::string& path) {
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

}  // namespace pvanalyze::system
