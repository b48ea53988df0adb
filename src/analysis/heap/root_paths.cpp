#include "pvanalyze/analysis/heap/root_paths.h"

#include <array>
#include <deque>
#include <optional>

#include "pvanalyze/analysis/heap/heap_limits.h"

namespace pvanalyze {
namespace {

class RootPathSearch {
 public:
  explicit RootPathSearch(const HeapGraph& graph) : graph_(graph), is_reached_(graph.size()) {
    for (const std::string& name : graph.root_names().keys()) {
      const auto index = static_cast<uint32_t>(paths_.steps.size());
      paths_.steps.push_back({.value = index, .root = index});
      paths_.root_names.push_back(name);
    }
  }

  void search_from(RootKind kind) {
    for (const HeapGraph::Root& root : graph_.roots()) {
      if (root.kind == kind) reach(root.object, root.name);
    }
    ObjectBatch batch;
    while (!queue_.empty()) {
      batch.entries.clear();
      for (auto next = queue_.begin(); next != queue_.end() && batch.entries.size() < ObjectBatch::best_size;
           ++next)
        batch.entries.push_back({next->object});
      graph_.load(batch);
      for (const ObjectBatch::Entry& entry : batch.entries) {
        const uint32_t path = extended(queue_.front().holder, entry.type);
        queue_.pop_front();
        ++paths_.steps[path].objects;
        paths_.steps[path].bytes += entry.bytes;
        for (const ObjectIndex target : batch.targets_of(entry)) reach(target, path);
      }
    }
  }

  RootPaths finish() {
    for (auto step = paths_.steps.rbegin(); step != paths_.steps.rend(); ++step) {
      if (step->kind != PathStep::Kind::root) paths_.steps[step->holder].bytes += step->bytes;
    }
    return std::move(paths_);
  }

 private:
  struct Reached {
    ObjectIndex object;
    uint32_t holder;
  };

  static constexpr uint32_t gap_key = UINT32_MAX;
  static constexpr size_t longest_repeat = 4;

  static uint64_t key_of(uint32_t holder, uint32_t value) { return uint64_t{holder} << 32 | value; }

  void reach(ObjectIndex object, uint32_t holder) {
    if (is_reached_[object]) return;
    is_reached_[object] = true;
    queue_.push_back({object, holder});
  }

  uint32_t extended(uint32_t holder, TypeIndex type) {
    const bool is_full = next_.size() >= limits::heap_paths;
    const uint32_t before = paths_.steps[holder].holder;
    if (is_full && paths_.steps[before].kind == PathStep::Kind::gap)
      return step_after(before, PathStep::Kind::type, type);
    if (const auto known = next_.find(key_of(holder, type)); known != next_.end()) return known->second;
    if (const std::optional<uint32_t> shorter = without_repeat(holder, type)) {
      if (!is_full) next_[key_of(holder, type)] = *shorter;
      return *shorter;
    }
    if (is_full || paths_.steps[holder].depth >= limits::heap_path_steps)
      holder = step_after(paths_.steps[holder].root, PathStep::Kind::gap, gap_key);
    return step_after(holder, PathStep::Kind::type, type);
  }

  uint32_t step_after(uint32_t holder, PathStep::Kind kind, uint32_t value) {
    const auto [entry, is_new] =
        next_.try_emplace(key_of(holder, value), static_cast<uint32_t>(paths_.steps.size()));
    if (is_new) {
      const PathStep before = paths_.steps[holder];
      paths_.steps.push_back({kind, static_cast<uint8_t>(before.depth + 1), value, holder, before.root});
    }
    return entry->second;
  }

  // If the longer path would end in the same types twice, as A B A B does, the path that has them once.
  std::optional<uint32_t> without_repeat(uint32_t holder, TypeIndex type) const {
    std::array<TypeIndex, 2 * longest_repeat> types{type};  // latest first
    std::array<uint32_t, 2 * longest_repeat> steps{};
    size_t count = 1;
    for (; count < types.size() && paths_.steps[holder].kind == PathStep::Kind::type; ++count) {
      types[count] = paths_.steps[holder].value;
      steps[count] = std::exchange(holder, paths_.steps[holder].holder);
    }
    for (size_t length = 1; 2 * length <= count; ++length) {
      if (std::equal(types.data(), types.data() + length, types.data() + length)) return steps[length];
    }
    return std::nullopt;
  }

  const HeapGraph& graph_;
  std::vector<bool> is_reached_;
  std::deque<Reached> queue_;
  HashMap<uint64_t, uint32_t> next_;  // the path that a path and a type lead to
  RootPaths paths_;
};

}  // namespace

RootPaths find_root_paths(const HeapGraph& graph) {
  RootPathSearch search(graph);
  for (const RootKind kind : {RootKind::static_field, RootKind::unnamed_static, RootKind::other})
    search.search_from(kind);
  return search.finish();
}

}  // namespace pvanalyze
