// A new folder that only this user can enter. It is removed with all that is in it.
#pragma once

#include <string>

namespace pvanalyze {

class TemporaryFolder {
 public:
  // Throws OutputError.
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace pvanalyze
