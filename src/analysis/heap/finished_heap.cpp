#include "pvanalyze/analysis/heap/finished_heap.h"

#include <algorithm>
#include <optional>

#include "pvanalyze/base/numbers.h"

namespace pvanalyze {
namespace {

uint64_t nearest_whole(double amount) {
  return static_cast<uint64_t>(round_to_integer(amount));
}

// The objects of a type in the file, and those that they stand for.
struct SampledType {
  uint64_t sampled = 0;
  double count = 0;
  double bytes = 0;

  // Returns the bytes that the object stands for. They are rounded so that they add up to the type's.
  uint64_t add(const finished::Heap::Object& object) {
    const uint64_t before = nearest_whole(bytes);
    ++sampled;
    count += object.weight;
    bytes += object.weight * object.bytes;
    return nearest_whole(bytes) - before;
  }

  uint64_t scaled(uint64_t objects) const {
    return nearest_whole(static_cast<double>(objects) * count / static_cast<double>(sampled));
  }
};

void add_finished_roots(const finished::Heap& heap, HeapGraph& graph) {
  using Kind = finished::Heap::Root::Kind;
  for (const finished::Heap::Root& root : heap.roots) {
    if (root.kind == Kind::other) {
      graph.add_root(root.object, root.name, RootKind::other);
    } else {
      graph.add_root(root.object, static_root_name(root.name, root.kind == Kind::thread_static_field),
                     RootKind::static_field);
    }
  }
}

}  // namespace

HeapSnapshot snapshot_of(const finished::Heap& heap, bool walks, std::launch launch) {
  HeapSnapshot snapshot{.totals = {.is_whole = heap.is_whole}, .has_type_ids = false};
  std::optional<HeapGraph> graph;
  if (walks && heap.is_whole) graph.emplace();
  std::vector<std::optional<TypeIndex>> indexes(heap.type_names.size());  // of the types that have objects
  std::vector<SampledType> sampled;
  heap.for_each_object([&](const finished::Heap::Object& object) {
    std::optional<TypeIndex>& index = indexes[object.type];
    if (!index) {
      index = static_cast<TypeIndex>(sampled.size());
      sampled.emplace_back();
      snapshot.types.push_back({.id = object.type, .name = heap.type_names[object.type]});
    }
    const uint64_t bytes = sampled[*index].add(object);
    snapshot.totals.references += object.targets.size();
    if (!graph) return;
    graph->add_object(bytes, *index, object.targets.size());
    for (const uint32_t target : object.targets) graph->add_reference(target);
  });

  double objects = 0;
  for (size_t type = 0; type < sampled.size(); ++type) {
    snapshot.types[type].all = {nearest_whole(sampled[type].count), nearest_whole(sampled[type].bytes)};
    snapshot.totals.bytes += snapshot.types[type].all.bytes;
    objects += sampled[type].count;
  }
  snapshot.totals.objects = nearest_whole(objects);
  if (!graph) return snapshot;

  add_finished_roots(heap, *graph);
  snapshot.walk(std::move(*graph), launch);
  for (size_t type = 0; type < sampled.size(); ++type) {
    uint64_t& count = snapshot.types[type].of_recording.count;
    count = sampled[type].scaled(count);
  }
  for (PathStep& step : snapshot.paths.steps) {
    if (step.kind != PathStep::Kind::type) continue;
    step.objects =
        static_cast<uint32_t>(std::min<uint64_t>(sampled[step.value].scaled(step.objects), UINT32_MAX));
  }
  return snapshot;
}

}  // namespace pvanalyze
