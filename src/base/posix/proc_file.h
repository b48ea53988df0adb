// The small text files under /proc. A file that is not there, as on macOS, reads as nothing.
#pragma once

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace pvanalyze {

// Reading an open file again costs less than half of opening it anew.
class ProcFile {
 public:
  explicit ProcFile(const std::string& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}
  ProcFile(ProcFile&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~ProcFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  bool is_open() const { return descriptor_ >= 0; }

  std::optional<std::string> read() const {
    std::string text;
    std::array<char, 1024> buffer;
    for (;;) {
      const ssize_t count = pread(descriptor_, buffer.data(), buffer.size(), static_cast<off_t>(text.size()));
      if (count < 0) return std::nullopt;
      text.append(buffer.data(), static_cast<size_t>(count));
      if (static_cast<size_t>(count) < buffer.size()) return text;
    }
  }

 private:
  int descriptor_;
};

// Removes blanks and a whole number from the start of `text`.
inline std::optional<int64_t> take_proc_number(std::string_view& text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  int64_t number = 0;
  const std::from_chars_result result = std::from_chars(text.data(), text.data() + text.size(), number);
  if (result.ec != std::errc()) return std::nullopt;
  text.remove_prefix(static_cast<size_t>(result.ptr - text.data()));
  return number;
}

// The id that the process or thread of this /proc folder has in its own PID namespace.
inline int64_t innermost_id(const std::string& folder, int64_t outer_id) {
  const std::string status = ProcFile(folder + "/status").read().value_or("");
  constexpr std::string_view label = "\nNSpid:";
  const size_t at = status.find(label);
  if (at == std::string::npos) return outer_id;
  std::string_view ids = std::string_view(status).substr(at + label.size());
  int64_t id = outer_id;
  while (const std::optional<int64_t> next = take_proc_number(ids)) id = *next;
  return id;
}

// How far a time namespace has set the monotonic clock ahead.
inline int64_t monotonic_offset_ns(const std::string& process_folder) {
  const std::string offsets = ProcFile(process_folder + "/timens_offsets").read().value_or("");
  constexpr std::string_view label = "monotonic";
  if (!offsets.starts_with(label)) return 0;
  std::string_view numbers = std::string_view(offsets).substr(label.size());
  const int64_t seconds = take_proc_number(numbers).value_or(0);
  return seconds * 1'000'000'000 + take_proc_number(numbers).value_or(0);
}

// Returns the new limit.
inline size_t raise_open_file_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

}  // namespace pvanalyze
