#include "pvanalyze/profile/call_tree.h"

#include <algorithm>
#include <tuple>

#include "pvanalyze/profile/flat_views.h"

namespace pvanalyze {
namespace {

// A node whose children are still to be made, from the stacks that pass through it.
struct PendingNode {
  size_t node;
  size_t depth;
  std::span<WeightedStack> stacks;
};

struct Child {
  CallTree::Node node;
  std::span<WeightedStack> deeper_stacks;
};

// The stacks are in lexical order, so those with the same next frame lie together, the one that ends first.
std::vector<Child> children_of(const PendingNode& parent) {
  std::vector<Child> children;
  for (WeightedStack& stack : parent.stacks) {
    const FrameId frame = stack.frames[parent.depth];
    if (children.empty() || children.back().node.frame != frame) children.emplace_back().node.frame = frame;
    Child& child = children.back();
    child.node.inclusive += stack.weight;
    if (stack.frames.size() == parent.depth + 1) {
      child.node.exclusive += stack.weight;
    } else {
      child.deeper_stacks = {&stack - child.deeper_stacks.size(), child.deeper_stacks.size() + 1};
    }
  }
  return children;
}

}  // namespace

CallTree::CallTree(const Profile& profile, size_t levels) : nodes_(1) {
  std::vector<WeightedStack> stacks = top_stacks(profile);
  std::sort(stacks.begin(), stacks.end(), [](const WeightedStack& a, const WeightedStack& b) {
    return std::lexicographical_compare(a.frames.begin(), a.frames.end(), b.frames.begin(), b.frames.end());
  });
  nodes_.front().inclusive = profile.total();

  for (std::vector<PendingNode> waiting{{0, 0, stacks}}; !waiting.empty();) {
    const PendingNode parent = waiting.back();
    waiting.pop_back();
    std::vector<Child> children = children_of(parent);
    std::sort(children.begin(), children.end(), [&profile](const Child& a, const Child& b) {
      return std::tie(b.node.inclusive.amount, profile.name(a.node.frame)) <
             std::tie(a.node.inclusive.amount, profile.name(b.node.frame));
    });
    nodes_[parent.node].first_child = static_cast<uint32_t>(nodes_.size());
    nodes_[parent.node].child_count = static_cast<uint32_t>(children.size());
    for (const Child& child : children) {
      if (parent.depth + 1 < levels)
        waiting.push_back({nodes_.size(), parent.depth + 1, child.deeper_stacks});
      nodes_.push_back(child.node);
    }
  }
}

}  // namespace pvanalyze
