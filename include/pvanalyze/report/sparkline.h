// A small chart in one line of text.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace pvanalyze {

// One bar for each value, on a scale from zero, or from the lowest value if that is negative, to the highest.
// A missing value is a space.
std::string sparkline(const std::vector<std::optional<double>>& values);

}  // namespace pvanalyze
