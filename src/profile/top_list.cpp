#include "pvanalyze/profile/top_list.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/base/numbers.h"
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

bool has_any_line(const Profile& profile) {
  for (size_t frame = 0; frame < profile.frame_count(); ++frame) {
    if (profile.frame(static_cast<FrameId>(frame)).name.line()) return true;
  }
  return false;
}

Profile with_lines_joined(const Profile& by_line) {
  Profile by_method(by_line.unit());
  std::vector<FrameId> methods;  // by the frame of a line
  for (size_t line = 0; line < by_line.frame_count(); ++line) {
    Frame frame = by_line.frame(static_cast<FrameId>(line));
    frame.name = frame.name.at(std::nullopt);
    methods.push_back(by_method.add_frame(frame));
  }
  std::vector<FrameId> path;
  by_line.for_each_stack([&](Path frames, const Weight& weight) {
    path.clear();
    for (const FrameId frame : frames) path.push_back(methods[index_of(frame)]);
    by_method.add_weight(by_method.add_path(path), weight);
  });
  return by_method;
}

void name_top_lines(std::vector<TopRow>& rows, const Profile& by_line, Ranking ranking) {
  constexpr double least_percent = 10;
  HashMap<std::string_view, TopRow*> rows_by_name;
  for (TopRow& row : rows) rows_by_name[std::string_view(row.name.full())] = &row;
  for (const FrameTotals& line : top_frames(by_line, ranking)) {
    const FrameName& name = by_line.frame(line.frame).name;
    if (!name.line()) continue;
    TopRow& row = *rows_by_name.at(std::string_view(name.full()));
    const double percent = ranking == Ranking::exclusive && row.exclusive.amount > 0
                               ? percent_of(line.exclusive.amount, row.exclusive.amount)
                               : percent_of(line.inclusive.amount, row.inclusive.amount);
    if (percent < least_percent || percent <= row.top_line_percent) continue;
    row.top_line = name.line();
    row.top_line_percent = percent;
  }
}

}  // namespace

std::vector<TopRow> top_list(const Profile& profile, Ranking ranking, Lines lines) {
  std::vector<TopRow> rows;
  if (lines == Lines::joined && has_any_line(profile)) {
    rows = top_list(with_lines_joined(profile), ranking);
    name_top_lines(rows, profile, ranking);
    return rows;
  }
  for (const FrameTotals& totals : top_frames(profile, ranking)) {
    const Frame& frame = profile.frame(totals.frame);
    rows.push_back({frame.name, totals.exclusive, totals.inclusive, is_plumbing(frame)});
  }
  return rows;
}

std::vector<TopRow> top_list_by_root(const Profile& profile, Ranking ranking, Lines lines) {
  std::vector<TopRow> rows;
  for (const auto& [root, part] : split_by_root(profile)) {
    for (TopRow& row : top_list(part, ranking, lines)) {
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
