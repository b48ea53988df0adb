#include "pvanalyze/analysis/processes/runtime_analyzer.h"

#include <fmt/ranges.h>

#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/clr/process_events.h"

namespace pvanalyze {
namespace {

// Before .NET 5 the event says 4.0, and later its patch number is that of a build. The folder of the shared
// runtime has the version as people know it.
std::optional<std::string> version_of(const clr::RuntimeInformation& runtime, const RuntimeTraits& traits) {
  if (traits.version_is_in_library_fields) return fmt::format("{}", fmt::join(runtime.library_version, "."));
  const std::string path = runtime.library_path.str();
  const std::string_view folder_path = std::string_view(path).substr(0, path.find_last_of("/\\"));
  const std::string_view folder = file_name_of(folder_path);
  if (path.find("Microsoft.NETCore.App") != std::string::npos && folder.find_first_of("0123456789") == 0) {
    return std::string(folder);
  }
  if (runtime.major < 5) return std::nullopt;
  return fmt::format("{}.{}", runtime.major, runtime.minor);
}

}  // namespace

RuntimeAnalyzer::RuntimeAnalyzer(Dispatcher& events) : table_(events) {
  events.on<clr::RuntimeInformation>(
      [this](const Event& event, const clr::RuntimeInformation& runtime) {
        runtimes_[event.process] = {version_of(runtime, table_[event.process]), runtime.has_server_gc()};
      },
      whole_trace);
}

Runtime RuntimeAnalyzer::operator[](ProcessId id) const {
  const Runtime* const found = runtimes_.find(id);
  Runtime runtime = found == nullptr ? Runtime() : *found;
  const RuntimeTraits& traits = table_[id];
  runtime.has_gc_modes = !traits.gap_in(RuntimeFeature::gc_events);
  if (!traits.kind.empty()) runtime.kind = traits.kind;
  if (runtime.kind || runtime.version)
    runtime.title = std::string(traits.title) + (runtime.version ? " " + *runtime.version : "");
  return runtime;
}

}  // namespace pvanalyze
