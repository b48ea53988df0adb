// Buffered text output, to a stream or to a file that appears whole or not at all.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <functional>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pvanalyze/base/file.h"
#include "pvanalyze/base/secrets.h"

namespace pvanalyze {

using Sink = std::function<void(std::string_view)>;

// Nothing is written on destruction, since writing can fail: call `flush`. The sink never gets part of a
// text, and so never part of a letter.
class Output {
 public:
  explicit Output(Sink sink, Secrets secrets = Secrets::shown)
      : sink_(std::move(sink)), buffer_(size_t{64} << 10), secrets_(secrets) {}

  // For the writers of each format, which pass every text through `masked` before they cut or escape it.
  Secrets secrets() const { return secrets_; }
  std::string masked(std::string_view text, bool is_url_path = false) const {
    if (secrets_ == Secrets::shown) return std::string(text);
    return is_url_path ? mask_secrets_in_url_path(text) : mask_secrets(text);
  }

  void write(std::string_view text) {
    if (text.size() > buffer_.size() - size_) [[unlikely]] {
      flush();
      if (text.size() > buffer_.size()) return sink_(text);
    }
    size_ += text.copy(buffer_.data() + size_, text.size());
  }

  void write(char letter) {
    if (size_ == buffer_.size()) [[unlikely]] {
      flush();
    }
    buffer_[size_++] = letter;
  }

  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::memory_buffer text;
    fmt::format_to(fmt::appender(text), format, std::forward<Args>(args)...);
    write({text.data(), text.size()});
  }

  void flush() { sink_({buffer_.data(), std::exchange(size_, 0)}); }

 private:
  Sink sink_;
  std::vector<char> buffer_;
  size_t size_ = 0;
  Secrets secrets_;
};

// Writes beside the target and renames on `commit`, so a failed run leaves an older file as it was. Where a
// rename cannot be done, or would change the file's owner or break its hard links, the finished draft is
// copied into the file. A device or pipe is written directly. Failures throw an OutputError that names the
// path.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  void commit();

  // Gives the file its name now. What is written afterwards stays, also without a `commit`.
  void publish();

 private:
  void open();
  void begin_draft(const std::filesystem::path& folder);
  void naming_path(const std::function<void()>& action) const;

  std::string path_;
  std::string target_;  // the path with links followed
  std::string draft_;   // empty unless a draft exists
  std::optional<File> file_;
  bool may_rename_ = true;
};

}  // namespace pvanalyze
