// The profiles of `collect`. Each subject says which profiles record it, so a profile's providers follow from
// the table of subjects.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/survey/topic.h"

namespace pvanalyze {

struct RecordingProfile {
  std::string_view name;
  std::string_view purpose;                       // empty for the names that only dotnet-trace's users know
  std::string_view same_as;                       // another profile, for such a name
  std::vector<std::string_view> extra_providers;  // that no subject asks for

  // In the syntax of --providers. A provider may come several times.
  std::string providers() const;
};

inline constexpr std::string_view default_profile = "default";
inline constexpr std::string_view heap_profile = "heap";

const std::vector<RecordingProfile>& recording_profiles();

// Two lines for the shell that record the topic: with the lightest profile of `pvanalyze collect` that has
// it, and with dotnet-trace.
std::array<std::string, 2> recording_commands(const Topic& topic);

// Where there is room for only one line: the first, with the second as its comment.
std::string recording_command(const Topic& topic);

}  // namespace pvanalyze
