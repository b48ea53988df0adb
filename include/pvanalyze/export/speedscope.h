// The file format of the SpeedScope viewer.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "pvanalyze/base/output.h"
#include "pvanalyze/profile/profile.h"

namespace pvanalyze {

// Writes a profile for each track, the heaviest first, and at the end one of all threads merged. No track may
// be empty. If the merged profile is too large, its lightest frames count as their callers, and the weight
// of the heaviest such frame is returned.
std::optional<double> write_speedscope(Output& out, std::string_view name, const Profile& profile,
                                       std::vector<Track> tracks);

}  // namespace pvanalyze
