// Buffered text output, to a stream or to a file that appears whole or not at all.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "pvanalyze/base/file.h"

namespace pvanalyze {

using Sink = std::function<void(std::string_view)>;

// Nothing is written on destruction, since writing can fail: call `flush`.
class Output {
 public:
  explicit Output(Sink sink) : sink_(std::move(sink)) {}

  void write(std::string_view text) {
    buffer_.append(text);
    flush_if_full();
  }

  void write(char letter) { buffer_.push_back(letter); }

  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Args>(args)...);
    flush_if_full();
  }

  void flush() {
    sink_({buffer_.data(), buffer_.size()});
    buffer_.clear();
  }

 private:
  void flush_if_full() {
    if (buffer_.size() >= size_t{64} * 1024) flush();
  }

  Sink sink_;
  fmt::memory_buffer buffer_;
};

// Writes beside the target and renames on `commit`, so a failed run leaves an older file as it was. A device
// or pipe is written directly. Failures throw an OutputError that names the path.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  void commit();

 private:
  void open();
  void naming_path(const std::function<void()>& action) const;

  std::string path_;
  std::string target_;  // the path with links followed
  std::string draft_;   // empty unless a draft exists
  std::optional<File> file_;
};

}  // namespace pvanalyze
