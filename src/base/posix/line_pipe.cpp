#include "pvanalyze/base/line_pipe.h"

#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "pvanalyze/base/errors.h"

namespace pvanalyze {

LinePipe::LinePipe() : our_end_(posix_openpt(O_RDWR | O_NOCTTY)) {
  if (our_end_ >= 0 && grantpt(our_end_) == 0 && unlockpt(our_end_) == 0) {
    path_ = ptsname(our_end_);
    their_end_ = open(path_.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC);
  }
  if (their_end_ < 0) {
    const std::string reason = std::generic_category().message(errno);
    close(our_end_);
    throw InputError("no pseudo-terminal can be opened: " + reason);
  }
  fcntl(our_end_, F_SETFD, FD_CLOEXEC);
  termios settings{};
  tcgetattr(their_end_, &settings);
  cfmakeraw(&settings);
  tcsetattr(their_end_, TCSANOW, &settings);
}

LinePipe::~LinePipe() {
  close(their_end_);
  close(our_end_);
}

std::string LinePipe::read(std::chrono::milliseconds patience) const {
  pollfd wanted{our_end_, POLLIN, 0};
  if (poll(&wanted, 1, static_cast<int>(patience.count())) <= 0) return {};
  std::string text(16'384, '\0');
  text.resize(static_cast<size_t>(std::max<ssize_t>(::read(our_end_, text.data(), text.size()), 0)));
  return text;
}

}  // namespace pvanalyze
