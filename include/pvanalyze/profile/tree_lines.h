// A call tree, its hot path or a method's neighbours as a flat list of lines, parents first. The names point
// into the profile.
#pragma once

#include <vector>

#include "pvanalyze/profile/flat_views.h"
#include "pvanalyze/profile/profile.h"

namespace pvanalyze {

enum class HotMark : uint8_t { none, on_the_way, end };

struct TreeLine {
  const FrameName* name = nullptr;
  Weight inclusive;
  Weight exclusive;
  size_t child_count = 0;
  size_t depth = 0;
  bool is_open = false;  // its children follow it, as far as they are shown
  HotMark mark = HotMark::none;
  bool is_application = false;
};

using TreeLines = std::vector<TreeLine>;

// The nodes of the first `levels` levels that have at least `min_percent` of the whole.
TreeLines tree_lines(const Profile& profile, size_t levels, double min_percent);

// The heaviest node of each level is opened for as long as it has most of its parent's weight. The others
// of its level are listed if they have at least `min_percent` of the whole.
TreeLines hot_path_lines(const Profile& profile, double min_percent = 0);

// Where a hot path goes through three or more of the framework's frames on its way to the application's code,
// with nothing listed beside them, those lines become one.
TreeLines fold_framework_calls(TreeLines hot_path);

struct NeighbourLines {
  TreeLines focus;  // one line, or none if no frame was found
  TreeLines callers;
  TreeLines callees;
};

NeighbourLines neighbour_lines(const Profile& profile, const FrameTotals& focus);

}  // namespace pvanalyze
