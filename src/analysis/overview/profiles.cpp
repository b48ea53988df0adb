#include "pvanalyze/analysis/overview/profiles.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "pvanalyze/analysis/overview/subjects.h"
#include "pvanalyze/analysis/requests/requests_topic.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze {
namespace {

// They give lines to the trace of a program that crashed, which has no rundown.
constexpr std::string_view il_maps = "Microsoft-Windows-DotNETRuntime:0x20000:4";

bool is_recorded_by(const Subject& subject, std::string_view profile) {
  return std::find(subject.profiles.begin(), subject.profiles.end(), profile) != subject.profiles.end();
}

std::string collect_command_for(const Topic& topic) {
  std::string start = "pvanalyze collect -p PID";
  for (const RecordingProfile& profile : recording_profiles()) {
    for (const Subject* const subject : all_subjects()) {
      if (subject->topic != &topic || !is_recorded_by(*subject, profile.name)) continue;
      return profile.name == default_profile ? start : fmt::format("{} --profile {}", start, profile.name);
    }
  }
  return fmt::format("{} --providers {}", start, shell_quoted(topic.providers));
}

}  // namespace

std::string RecordingProfile::providers() const {
  std::string list = fmt::format("{}", fmt::join(extra_providers, ","));
  for (const Subject* const subject : all_subjects()) {
    if (is_recorded_by(*subject, same_as.empty() ? name : same_as))
      list += fmt::format(",{}", subject->topic->providers);
  }
  return list;
}

// The lighter ones come first.
const std::vector<RecordingProfile>& recording_profiles() {
  static const std::vector<RecordingProfile> profiles{
      {"gc", "GCs alone, at almost no cost"},
      {"gc-verbose", "GCs and sampled allocations"},
      {"counters", "the counters of the runtime and its libraries"},
      {"cpu", "where the CPU time goes"},
      {default_profile,
       "CPU, GCs, allocations, JIT, exceptions, locks, the thread pool and requests' times",
       "",
       {il_maps, request_time_providers}},
      {"requests",
       "requests, with their awaits, statements, calls and spans",
       "",
       {il_maps, database_providers()}},
      {heap_profile, "one snapshot of the heap; the process stands still while it is written"},
      {"none", "only what --providers names"},
      {"cpu-sampling", "", default_profile},
      {"gc-collect", "", "gc"},
      {"dotnet-sampled-thread-time", "", "cpu"},
      {"dotnet-common", "", "", {"Microsoft-Windows-DotNETRuntime:0x100003801D:4"}}};
  return profiles;
}

std::array<std::string, 2> recording_commands(const Topic& topic) {
  if (topic.providers.empty()) return {std::string(topic.perfview_command), std::string(topic.wpr_command)};
  return {collect_command_for(topic),
          fmt::format("dotnet-trace collect -p PID --providers {}", shell_quoted(topic.providers))};
}

std::string recording_command(const Topic& topic) {
  const std::array<std::string, 2> lines = recording_commands(topic);
  return fmt::format("{}  # or: {}", lines[0], lines[1]);
}

}  // namespace pvanalyze
