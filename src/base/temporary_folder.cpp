#include "pvanalyze/base/temporary_folder.h"

#include <fmt/format.h>

#include <filesystem>
#include <random>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/output.h"
#include "pvanalyze/base/system.h"

namespace pvanalyze {

TemporaryFolder::TemporaryFolder() {
  namespace fs = std::filesystem;
  try {
    std::random_device random;
    fs::path folder;
    do {
      folder = fs::absolute(fs::temp_directory_path()) / fmt::format("pvanalyze-{:08x}", random());
    } while (!fs::create_directory(folder));
    fs::permissions(folder, fs::perms::owner_all);
    path_ = system::to_utf8(folder);
  } catch (const fs::filesystem_error& error) {
    throw OutputError(fmt::format("cannot make a temporary folder: {}; set TMPDIR, or TMP on Windows",
                                  error.code().message()));
  }
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(system::to_path(path_), ignored);
}

std::string TemporaryFolder::path_of(const std::string& name) const {
  return system::to_utf8(system::to_path(path_) / system::to_path(name));
}

std::string TemporaryFolder::write(const std::string& name, std::string_view content) const {
  OutputFile file(path_of(name));
  file.write(content);
  file.commit();
  return path_of(name);
}

}  // namespace pvanalyze
