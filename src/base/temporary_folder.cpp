#include "pvanalyze/base/temporary_folder.h"

#include <fmt/format.h>

#include <filesystem>
#include <random>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/system.h"

namespace pvanalyze {

TemporaryFolder::TemporaryFolder() {
  try {
    std::filesystem::path folder;
    do {
      folder =
          std::filesystem::temp_directory_path() / fmt::format("pvanalyze-{:08x}", std::random_device()());
    } while (!std::filesystem::create_directory(folder));
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
    path_ = system::to_utf8(folder);
  } catch (const std::filesystem::filesystem_error& error) {
    throw OutputError(fmt::format("cannot make a temporary folder: {}; set TMPDIR, or TMP on Windows",
                                  error.code().message()));
  }
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(system::to_path(path_), ignored);
}

}  // namespace pvanalyze
