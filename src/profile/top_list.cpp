#include "pvanalyze/profile/top_list.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/base/ranking.h"
#include "pvanalyze/profile/plumbing.h"

namespace pvanalyze {
namespace {

// The profile in parts, one for each outermost frame.
std::vector<std::pair<FrameId, Profile>> split_by_root(const Profile& profile) {
  Interner<FrameId, size_t> roots;
  std::vector<std::pair<FrameId, Profile>> parts;
  profile.for_each_stack([&](Path frames, const Weight& weight) {
    const size_t index = roots.intern(frames.front());
    if (index == parts.size()) parts.emplace_back(frames.front(), Profile(profile.unit()));
    Profile& part = parts[index].second;
    std::vector<FrameId> path;
    for (const FrameId frame : frames) path.push_back(part.add_frame(profile.frame(frame)));
    part.add_weight(part.add_path(path), weight);
  });
  return parts;
}

}  // namespace

std::vector<TopRow> top_list(const Profile& profile, Ranking ranking) {
  std::vector<TopRow> rows;
  for (const FrameTotals& totals : top_frames(profile, ranking)) {
    const Frame& frame = profile.frame(totals.frame);
    rows.push_back({frame.name, totals.exclusive, totals.inclusive, is_plumbing(frame)});
  }
  return rows;
}

std::vector<TopRow> top_list_by_root(const Profile& profile, Ranking ranking) {
  std::vector<TopRow> rows;
  for (const auto& [root, part] : split_by_root(profile)) {
    for (TopRow& row : top_list(part, ranking)) {
      row.root = root;
      rows.push_back(std::move(row));
    }
  }
  rank_by(rows, [ranking](const TopRow& row) {
    return ranking == Ranking::inclusive ? std::pair(row.inclusive.amount, row.exclusive.amount)
                                         : std::pair(row.exclusive.amount, row.inclusive.amount);
  });
  return rows;
}

std::optional<size_t> drop_plumbing(std::vector<TopRow>& rows, Ranking ranking) {
  const double most_own_share = ranking == Ranking::inclusive ? 0.05 : 0;
  const auto only_passes_on = [most_own_share](const TopRow& row) {
    return row.is_plumbing && row.exclusive.amount <= most_own_share * row.inclusive.amount;
  };
  const auto first =
      static_cast<size_t>(std::find_if(rows.begin(), rows.end(), only_passes_on) - rows.begin());
  return std::erase_if(rows, only_passes_on) > 0 ? std::optional(first) : std::nullopt;
}

}  // namespace pvanalyze
