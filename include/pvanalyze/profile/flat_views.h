// A profile by frame: the top list, and the neighbours of one frame. A stack counts once for each frame in
// it, however often recursion repeats the frame.
#pragma once

#include <string_view>
#include <vector>

#include "pvanalyze/profile/profile.h"

namespace pvanalyze {

struct FrameTotals {
  FrameId frame{};
  Weight exclusive;  // of the stacks that end in it
  Weight inclusive;
};

enum class Ranking : uint8_t { exclusive, inclusive };

// Ties go by the other weight, then by name.
std::vector<FrameTotals> top_frames(const Profile& profile, Ranking ranking);

// The frames that a user means by this text, the heaviest first. A whole name, in full or as in the
// source, means only the frames of that name. Any other text means all that have it in their name.
std::vector<FrameTotals> find_frames(const Profile& profile, std::string_view wanted);

// Both lists are by inclusive weight, and count only the stacks in which the frame calls, or is called by,
// the focus directly. A caller's exclusive weight is what the focus itself took when called from there.
struct Neighbours {
  std::vector<FrameTotals> callers;
  std::vector<FrameTotals> callees;
};

Neighbours neighbours_of(const Profile& profile, FrameId focus);

// Of the stacks that end in `leaf`: each one's innermost frame of the application, by inclusive weight.
std::vector<FrameTotals> application_callers_of(const Profile& profile, FrameId leaf);

// Whole stacks, heaviest first. The frames point into the profile.
struct WeightedStack {
  Path frames;
  Weight weight;
};

std::vector<WeightedStack> top_stacks(const Profile& profile);

}  // namespace pvanalyze
