#include "pvanalyze/symbols/elf/debug_files.h"

#include <fmt/format.h>

namespace pvanalyze {

std::unique_ptr<ElfFile> find_debug_file(
    std::string_view module_path, const std::string& build_id, const std::vector<std::string>& folders,
    const std::function<std::unique_ptr<Storage>(const std::string&)>& map_file) {
  if (build_id.size() <= 2 || build_id.find_first_not_of("0123456789abcdef") != std::string::npos)
    return nullptr;
  const std::string name(module_path.substr(module_path.find_last_of("/\\") + 1));
  const std::string by_id = fmt::format(".build-id/{}/{}.debug", build_id.substr(0, 2), build_id.substr(2));
  for (const std::string& candidate : {name + ".dbg", name + ".debug", by_id, name}) {
    for (const std::string& folder : folders) {
      std::unique_ptr<ElfFile> file = ElfFile::open(map_file(fmt::format("{}/{}", folder, candidate)));
      if (file && file->build_id() == build_id) return file;
    }
  }
  return nullptr;
}

}  // namespace pvanalyze
