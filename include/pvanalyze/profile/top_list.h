// The rows of a top list, for all threads together or for each by itself.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/profile/flat_views.h"
#include "pvanalyze/profile/profile.h"

namespace pvanalyze {

struct TopRow {
  FrameName name;
  Weight exclusive;
  Weight inclusive;
  bool is_plumbing = false;
  FrameId root{};  // only in a list by root: the outermost frame of its stacks
};

std::vector<TopRow> top_list(const Profile& profile, Ranking ranking);

// A row for each frame under each outermost frame. Where threads are kept apart, those are the threads.
std::vector<TopRow> top_list_by_root(const Profile& profile, Ranking ranking);

// Drops the plumbing that is in the list only for what it calls. Returns the rank of the first such row,
// counted from 0, or nothing if there was none.
std::optional<size_t> drop_plumbing(std::vector<TopRow>& rows, Ranking ranking);

}  // namespace pvanalyze
