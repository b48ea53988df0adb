#include "pvanalyze/analysis/survey/topic.h"

#include <fmt/format.h>

namespace pvanalyze {

constinit const Topic topics::everything{
    "events",
    "event",
    "Microsoft-DotNETCore-SampleProfiler:0:5,Microsoft-Windows-DotNETRuntime:0xC019:5",
    "",
    [](const EventType& /*type*/, const clr::Description& /*description*/) { return true; },
    "PerfView collect"};

std::optional<std::string> Topic::obstacle(const RuntimeTraits& runtime, const SourceTraits& source) const {
  if (const auto reason = needs ? runtime.gap_in(*needs) : std::nullopt) return std::string(*reason);
  if (runtime.recorder.empty() || command_for(source)) return std::nullopt;
  return fmt::format("if there were any, they were not recorded; record {} with {}", runtime.title,
                     runtime.recorder);
}

std::optional<std::string_view> Topic::command_for(const SourceTraits& source) const {
  const bool has_own_command =
      source.is_from_windows_tracing && !perfview_command.empty() && !providers.empty();
  return has_own_command ? std::optional(perfview_command) : std::nullopt;
}

}  // namespace pvanalyze
