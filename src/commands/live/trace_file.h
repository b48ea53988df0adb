// The file that a recording goes to. Nothing on the disk changes until the trace has begun. From then on it
// grows under its own name, so that nothing is lost if the recorder is killed. Only its owner can read it.
// Failures throw an OutputError that names the path.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "pvanalyze/base/file.h"
#include "pvanalyze/commands/framework/console.h"

namespace pvanalyze {

// "gc.nettrace" and ".old" give "gc.old.nettrace".
std::string with_suffix(const std::string& path, std::string_view suffix);

// "Shop_20240229_123045.nettrace"
std::string default_trace_path(std::string process_name, std::string_view extension = ".nettrace");

class TraceFile {
 public:
  enum class IfTaken : uint8_t {
    keep_as_old,        // the earlier file becomes NAME.old.nettrace, and the console is told
    take_another_name,  // NAME_2.nettrace, and so on
  };

  // It checks that the file can be written.
  TraceFile(std::string path, const Console& console, IfTaken if_taken = IfTaken::keep_as_old);

  // Settled once the trace has begun.
  const std::string& path() const { return path_; }
  uint64_t size() const { return size_; }

  void write(std::string_view bytes);
  void close();

 private:
  void check_place();
  void begin();
  void set_earlier_file_aside(const std::string& target) const;
  void naming_path(const std::function<void()>& action) const;

  std::string path_;
  const Console& console_;
  IfTaken if_taken_;
  std::optional<File> file_;
  uint64_t size_ = 0;
};

}  // namespace pvanalyze
