// A path that another program writes to as if it were a file, and from which each line arrives at once. The
// C library holds back what goes to a file or a pipe, and loses it if the program is killed; so this is a
// pseudo-terminal. Windows has none with a path, and gets a file. src/base/posix and src/base/windows
// implement it.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "pvanalyze/base/file.h"
#include "pvanalyze/base/temporary_folder.h"

namespace pvanalyze {

class LinePipe {
 public:
  // Throws InputError with the system's reason.
  LinePipe();
  LinePipe(const LinePipe&) = delete;
  LinePipe& operator=(const LinePipe&) = delete;
  ~LinePipe();

  const std::string& path() const { return path_; }

  // Empty if nothing has come within that time.
  std::string read(std::chrono::milliseconds patience) const;

 private:
  std::string path_;
#ifdef _WIN32
  TemporaryFolder folder_;
  std::optional<File> file_;
#else
  int our_end_ = -1;
  int their_end_ = -1;  // held open, so that its settings last and reading does not fail between writers
#endif
};

}  // namespace pvanalyze
