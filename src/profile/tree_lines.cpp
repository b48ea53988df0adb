#include "pvanalyze/profile/tree_lines.h"

#include <algorithm>
#include <cstddef>
#include <span>

#include "pvanalyze/base/numbers.h"
#include "pvanalyze/profile/call_tree.h"

namespace pvanalyze {
namespace {

TreeLine line_of(const Profile& profile, const CallTree::Node& node, size_t depth) {
  const Frame& frame = profile.frame(node.frame);
  return {.name = &frame.name,
          .inclusive = node.inclusive,
          .exclusive = node.exclusive,
          .child_count = node.child_count,
          .depth = depth,
          .is_application = frame.is_application};
}

bool has_share(const Profile& profile, const CallTree::Node& node, double min_percent) {
  return round_to(percent_of(node.inclusive.amount, profile.total().amount), 2) >= min_percent;
}

TreeLines lines_of(const Profile& profile, const std::vector<FrameTotals>& rows) {
  TreeLines lines;
  for (const FrameTotals& row : rows)
    lines.push_back({&profile.frame(row.frame).name, row.inclusive, row.exclusive});
  return lines;
}

}  // namespace

NeighbourLines neighbour_lines(const Profile& profile, const FrameTotals& focus) {
  const Neighbours neighbours = neighbours_of(profile, focus.frame);
  return {lines_of(profile, {focus}), lines_of(profile, neighbours.callers),
          lines_of(profile, neighbours.callees)};
}

TreeLines tree_lines(const Profile& profile, size_t levels, double min_percent) {
  TreeLines lines;
  const auto enter = [&](const CallTree::Node& node, size_t depth) {
    if (depth >= levels || !has_share(profile, node, min_percent)) return;
    lines.push_back(line_of(profile, node, depth));
    lines.back().is_open = node.child_count > 0 && depth + 1 < levels;
  };
  // One level more is built, to count the children of the last.
  CallTree(profile, levels + 1).walk(enter, [](const CallTree::Node& /*node*/) {});
  return lines;
}

TreeLines hot_path_lines(const Profile& profile, double min_percent) {
  constexpr double dominant_share = 0.8;
  const CallTree tree(profile);
  TreeLines lines;
  std::vector<std::span<const CallTree::Node>> lighter;  // by depth
  for (const CallTree::Node* parent = &tree.root(); parent->child_count > 0;) {
    const std::span<const CallTree::Node> children = tree.children(*parent);
    TreeLine& line = lines.emplace_back(line_of(profile, children.front(), lighter.size()));
    line.is_open = lighter.empty() || line.inclusive.amount >= dominant_share * parent->inclusive.amount;
    line.mark = line.is_open && line.child_count > 0 ? HotMark::on_the_way : HotMark::end;
    lighter.push_back(children.subspan(1));
    if (!line.is_open) break;
    parent = &children.front();
  }
  for (; !lighter.empty(); lighter.pop_back()) {
    for (const CallTree::Node& node : lighter.back()) {
      if (has_share(profile, node, min_percent)) lines.push_back(line_of(profile, node, lighter.size() - 1));
    }
  }
  return lines;
}

// The path comes first in the list, one line for each level, so there a line's index is its depth. The lines
// beside the path follow.
TreeLines fold_framework_calls(TreeLines hot_path) {
  static const FrameName label = FrameName::of_label("[calls through the framework]");
  constexpr size_t shortest_folded_run = 3;
  const auto has_siblings = [&hot_path](size_t depth) {
    return std::any_of(hot_path.begin(), hot_path.end(), [depth](const TreeLine& line) {
      return line.depth == depth && line.mark == HotMark::none;
    });
  };
  for (size_t end = 0; end < hot_path.size() && hot_path[end].mark != HotMark::none; ++end) {
    if (!hot_path[end].is_application) continue;
    size_t begin = end;
    while (begin > 0 && !hot_path[begin - 1].is_application && (begin == end || !has_siblings(begin)))
      --begin;
    if (end - begin < shortest_folded_run) continue;
    hot_path[begin].name = &label;
    for (size_t at = begin + 1; at < end; ++at) hot_path[begin].exclusive += hot_path[at].exclusive;
    hot_path.erase(hot_path.begin() + static_cast<ptrdiff_t>(begin + 1),
                   hot_path.begin() + static_cast<ptrdiff_t>(end));
    for (TreeLine& line : hot_path) line.depth -= line.depth >= end ? end - begin - 1 : 0;
    end = begin + 1;
  }
  return hot_path;
}

}  // namespace pvanalyze
