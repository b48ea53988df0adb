// A profile as a tree, with one node for each distinct way of getting to a frame.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pvanalyze/profile/profile.h"

namespace pvanalyze {

class CallTree {
 public:
  struct Node {
    FrameId frame{};
    uint32_t first_child = 0;
    uint32_t child_count = 0;
    Weight inclusive;
    Weight exclusive;
  };

  // Nodes deeper than `levels` are not built, though their weight counts.
  explicit CallTree(const Profile& profile, size_t levels = SIZE_MAX);

  // It has no frame. Its children are the outermost frames.
  const Node& root() const { return nodes_.front(); }

  // Heaviest first, then by name.
  std::span<const Node> children(const Node& node) const {
    return std::span(nodes_).subspan(node.first_child, node.child_count);
  }

  // Calls `enter(node, depth)` before a node's children and `leave(node)` after them, for all but the root.
  template <class Enter, class Leave>
  void walk(Enter enter, Leave leave) const {
    std::vector<std::span<const Node>> levels{children(root())};
    while (true) {
      if (!levels.back().empty()) {
        const Node& node = levels.back().front();
        enter(node, levels.size() - 1);
        levels.push_back(children(node));
        continue;
      }
      levels.pop_back();
      if (levels.empty()) return;
      leave(levels.back().front());
      levels.back() = levels.back().subspan(1);
    }
  }

 private:
  std::vector<Node> nodes_;
};

}  // namespace pvanalyze
