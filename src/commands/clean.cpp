#include <filesystem>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/report/json.h"

namespace pvanalyze {
namespace {

namespace fs = std::filesystem;

// The name of the trace that a cache file of the original belongs to. Nothing for any other file.
std::optional<std::string> cached_trace(const std::string& file_name) {
  constexpr std::string_view marker = ".pvanalyze.etlx";
  const size_t at = file_name.rfind(marker);
  if (at == std::string::npos) return std::nullopt;
  const std::string_view rest = std::string_view(file_name).substr(at + marker.size());
  if (!rest.empty() && rest != ".lock" && rest != ".tmp" && !rest.starts_with(".tmp.")) return std::nullopt;
  return file_name.substr(0, at);
}

std::vector<fs::path> find_cache_files(const std::string& operand) {
  const fs::path path = system::to_path(operand);
  std::vector<fs::path> found;
  try {
    if (!fs::exists(path))
      throw InputError(fmt::format("cannot clean '{}': no such file or folder", operand));
    const bool is_folder = fs::is_directory(path);
    for (const fs::directory_entry& entry :
         fs::directory_iterator(is_folder ? path : fs::absolute(path).parent_path())) {
      const std::optional<std::string> trace = cached_trace(system::to_utf8(entry.path().filename()));
      if (!trace || !fs::is_regular_file(entry.symlink_status())) continue;
      if (is_folder || system::to_path(*trace) == path.filename() || system::to_path(*trace) == path.stem())
        found.push_back(entry.path());
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot clean '{}': {}", operand, error.code().message()));
  }
  std::sort(found.begin(), found.end());
  return found;
}

// Returns its size.
uint64_t remove_cache_file(const fs::path& file) {
  try {
    const uint64_t size = fs::file_size(file);
    fs::remove(file);
    return size;
  } catch (const fs::filesystem_error& error) {
    throw OutputError(fmt::format("cannot remove '{}': {}", system::to_utf8(file), error.code().message()));
  }
}

class CleanCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "clean",
            .summary = "Remove the cache files that the C# pvanalyze left",
            .description =
                "PATH is a trace or a folder. Only *.pvanalyze.etlx files and their .lock and .tmp files are "
                "removed, and subfolders are left alone. This program writes no cache.",
            .examples = {"clean trace.nettrace", "clean ."},
            .opens_traces = false,
            .operands = {"PATH"},
            .secrets = Secrets::shown};
  }

  Outcome run(Session& session) override {
    const std::vector<fs::path> files = find_cache_files(session.settings().operands.front());
    uint64_t freed = 0;
    for (const fs::path& file : files) freed += remove_cache_file(file);
    if (session.format() == Format::json) {
      session.print({{"removed", array_of(files, system::to_utf8)}, {"freedBytes", freed}});
    } else if (files.empty()) {
      session.text().line("No .etlx files to clean.");
    } else {
      session.text().line("Removed {} .etlx file(s), freed {:.1f} MB.", files.size(),
                          static_cast<double>(freed) / bytes_per_mb);
    }
    return Outcome::answered();
  }
};

}  // namespace

std::unique_ptr<Command> make_clean() {
  return std::make_unique<CleanCommand>();
}

}  // namespace pvanalyze
