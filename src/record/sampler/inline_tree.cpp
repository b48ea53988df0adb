#include "pvanalyze/record/sampler/inline_tree.h"

#include <algorithm>

namespace pvanalyze::record {

std::optional<InlineTree> InlineTree::read(Bytes data, uint32_t code_size) {
  constexpr size_t node_size = 20;
  constexpr size_t place_size = 13;
  ByteReader reader(data);
  InlineTree tree;
  tree.code_size_ = code_size;
  tree.nodes_.resize(reader.backed_count(reader.u32(), node_size));
  tree.places_.resize(reader.backed_count(reader.u32(), place_size));

  // A node names its first child and its next sibling, and 0 stands for none.
  struct Links {
    uint32_t child;
    uint32_t sibling;
  };
  std::vector<Links> links;
  for (Node& node : tree.nodes_) {
    node = {reader.u64(), reader.u32()};
    links.push_back({reader.u32(), reader.u32()});
  }
  size_t links_left = links.size();
  for (uint32_t parent = 0; parent < links.size(); ++parent) {
    for (uint32_t child = links[parent].child; child != 0; child = links[child].sibling) {
      if (child <= parent || child >= links.size() || links_left-- == 0) return std::nullopt;
      tree.nodes_[child].parent = parent;
    }
  }
  for (Place& place : tree.places_) {
    place.il_offset = reader.u32();
    place.node = reader.u32();
    place.native_offset = reader.u32();
    reader.skip(1);  // whether a statement or a call begins there
    if (place.node >= tree.nodes_.size()) return std::nullopt;
  }
  if (!reader.ok() || tree.nodes_.size() < 2) return std::nullopt;
  std::stable_sort(tree.places_.begin(), tree.places_.end(),
                   [](const Place& a, const Place& b) { return a.native_offset < b.native_offset; });
  return tree;
}

// Of the places at one offset, only the last has any code.
InlineTree::Stretch InlineTree::stretch_at(uint32_t offset) const {
  const auto next = std::partition_point(
      places_.begin(), places_.end(), [offset](const Place& place) { return place.native_offset <= offset; });
  Stretch stretch{0, next == places_.end() ? code_size_ : std::min(next->native_offset, code_size_)};
  if (next == places_.begin()) return stretch;
  const Place& place = *std::prev(next);
  stretch.begin = place.native_offset;
  uint32_t il_offset = place.il_offset;
  for (uint32_t node = place.node; node != 0; node = nodes_[node].parent) {
    stretch.calls.push_back({nodes_[node].method_id, il_offset});
    il_offset = nodes_[node].call_offset;
  }
  std::reverse(stretch.calls.begin(), stretch.calls.end());
  return stretch;
}

}  // namespace pvanalyze::record
