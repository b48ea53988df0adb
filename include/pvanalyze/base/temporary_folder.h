// A new folder of this user's alone, for the files that another program is to read or write. It is removed
// with all that is in it.
#pragma once

#include <string>
#include <string_view>

namespace pvanalyze {

class TemporaryFolder {
 public:
  // Throws OutputError.
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  // Both are absolute. The file need not exist.
  const std::string& path() const { return path_; }
  std::string path_of(const std::string& name) const;

  // Returns the file's path. Throws OutputError.
  std::string write(const std::string& name, std::string_view content) const;

 private:
  std::string path_;
};

}  // namespace pvanalyze
