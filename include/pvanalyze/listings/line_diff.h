// Compares two listings line by line.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace pvanalyze {

using TextLines = std::vector<std::string>;

// A line without what differs between two builds or runs of the same code, such as addresses.
using Essence = std::function<std::string(std::string_view line)>;

bool have_same_essence(const TextLines& before, const TextLines& after, const Essence& essence);

// All the lines of both, each after "- ", "+ " or two spaces.
TextLines marked_differences(const TextLines& before, const TextLines& after, const Essence& essence);

}  // namespace pvanalyze
