// Names and places in the code, as a finding gives them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/stacks/profile_builder.h"
#include "pvanalyze/profile/flat_views.h"

namespace pvanalyze {

// The number of characters that a name may take in a finding's evidence.
inline constexpr size_t evidence_name_room = 50;

// A frame's name, shortened to that.
std::string frame_in_evidence(const FrameName& name);

// The same for a row of a profile. A frame of the framework has the application's caller after it.
std::string leaf_in_evidence(const Profile& profile, const FrameTotals& leaf);

// The frame in which most of a profile's weight ends.
struct HeaviestFrame {
  std::string full_name;
  std::string name;  // for evidence
  double amount;
  double percent;
};

std::optional<HeaviestFrame> heaviest_frame(const std::optional<Profile>& profile);

// For Finding::place: the innermost frame of the user's own code in a stack.
std::optional<FrameName> place_of(CallSites& sites, const Origin& origin);

// The same for many stacks: the method under which most of their weight lies, with its heaviest line.
std::optional<FrameName> place_of(CallSites& sites, const std::vector<OriginWeight>& weights);

}  // namespace pvanalyze
