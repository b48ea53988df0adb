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
  // Only where a method's lines are joined: the one with most of its exclusive weight or, if it has none or
  // the ranking is by that, of its inclusive weight. A line that has little of it is not named.
  std::optional<SourceLine> top_line;
  double top_line_percent = 0;
  FrameId root{};  // only in a list by root: the outermost frame of its stacks
};

enum class Lines : uint8_t { apart, joined };

std::vector<TopRow> top_list(const Profile& profile, Ranking ranking, Lines lines = Lines::apart);

// A row for each frame under each outermost frame. Where threads are kept apart, those are the threads.
std::vector<TopRow> top_list_by_root(const Profile& profile, Ranking ranking, Lines lines);

// Drops the plumbing that is in the list only for what it calls. Returns the rank of the first such row,
// counted from 0, or nothing if there was none.
std::optional<size_t> drop_plumbing(std::vector<TopRow>& rows, Ranking ranking);

}  // namespace pvanalyze
