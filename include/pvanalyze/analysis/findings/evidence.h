// Names and places in the code, as a finding gives them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/stacks/profile_builder.h"
#include "pvanalyze/analysis/survey/survey.h"

namespace pvanalyze {

// The number of characters that a name may take in a finding's evidence.
inline constexpr size_t evidence_name_room = 50;

// A frame's name, shortened to that.
std::string frame_in_evidence(const FrameName& name);

// The same with its line: "Cart.Add(int) at Cart.cs:19".
std::string place_in_evidence(const FrameName& place);

// "850 ms" or "4.2 s".
std::string time_in_evidence(double time_ms);

// A frame in which some of the weight of a set of stacks ends.
struct HeavyFrame {
  Frame frame;
  std::string words;  // for evidence; a frame of a library has the application's caller after it
  double amount;
  double percent;
  std::optional<FrameName> place;
};

// The first few, the heaviest first. Unnamed frames are left out, and so is the work of being recorded.
std::vector<HeavyFrame> heavy_frames(const Survey& survey, const std::vector<OriginWeight>& weights,
                                     RuntimeFrames runtime_frames = RuntimeFrames::none);

// Asking for the names of a trace that has none would only raise a warning. One that was cut short has a
// warning anyway, and may have the names of all that was compiled.
bool may_have_names(const Survey& survey, const Origin& origin);

// For Finding::place: the innermost frame of the user's own code in a stack, or else a route's handler.
std::optional<FrameName> place_of(const Survey& survey, const Origin& origin);

// The same for many stacks: the method under which most of their weight lies, with its heaviest line.
std::optional<FrameName> place_of(const Survey& survey, const std::vector<OriginWeight>& weights);

}  // namespace pvanalyze
