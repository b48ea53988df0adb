// The walks over a heap graph, and the rule for a growing heap.
#include <deque>
#include <random>
#include <set>

#include "pvanalyze/analysis/heap/graph_linker.h"
#include "pvanalyze/analysis/heap/heap_growth.h"
#include "pvanalyze/analysis/heap/object_set.h"
#include "pvanalyze/analysis/heap/retained.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

// The definition itself: the bytes that the roots reach without passing an object of that type.
uint64_t bytes_reached_without(const HeapGraph& graph, TypeIndex removed) {
  std::vector<bool> is_seen(graph.size());
  std::vector<ObjectIndex> pending;
  uint64_t bytes = 0;
  const auto reach = [&](ObjectIndex object) {
    if (is_seen[object] || graph.type(object) == removed) return;
    is_seen[object] = true;
    bytes += graph.bytes(object);
    pending.push_back(object);
  };
  for (const HeapGraph::Root& root : graph.roots()) reach(root.object);
  while (!pending.empty()) {
    ObjectBatch batch{.entries = {{pending.back()}}};
    pending.pop_back();
    graph.load(batch);
    for (const ObjectIndex target : batch.targets) reach(target);
  }
  return bytes;
}

// Every object is reached, from the one or two before it, and some refer to any other as well.
HeapGraph random_heap_graph(uint64_t seed, uint64_t type_count) {
  std::mt19937_64 random(seed);
  const uint64_t count = 1 + random() % 200;
  std::vector<std::vector<uint64_t>> targets(count);
  for (uint64_t object = 1; object < count; ++object)
    targets[object - 1 - random() % std::min<uint64_t>(object, 1 + seed % 9)].push_back(object);
  for (uint64_t extra = random() % count; extra > 0; --extra)
    targets[random() % count].push_back(random() % count);
  GraphLinker graph(8);
  for (uint64_t object = 0; object < count; ++object) {
    graph.add_object(1000 * object, 1 + random() % 99, static_cast<TypeIndex>(random() % type_count),
                     targets[object].size());
    for (const uint64_t target : targets[object]) graph.add_reference(1000 * target);
  }
  graph.add_root(0, "first", RootKind::static_field);
  graph.add_root(1000 * (random() % (2 * count)), "maybe another", RootKind::other);
  return std::move(graph).link();
}

struct GcLeaving {
  uint32_t generation;
  double megabytes;
  double survival = 1;               // of the older generations that it collects
  double allocated_megabytes = 100;  // since the GC before
};

// One GC every three seconds.
std::optional<HeapGrowth> growth_after(const std::vector<GcLeaving>& story, double idle_ms = 0) {
  std::deque<Gc> gcs;
  std::vector<const Gc*> pointers;
  for (const GcLeaving& step : story) {
    GcHistory history{.generation_count = clr::generation_count};
    history.generations[0] = {.objects_before = 1e6 * step.allocated_megabytes};
    history.generations[1] = {.objects_before = 1e6, .survived = 1e6 * step.survival};
    history.generations[2] = {
        .objects_before = 1e6, .objects_after = 1e6 * step.megabytes, .survived = 1e6 * step.survival};
    const double start_ms = 3000 * static_cast<double>(gcs.size());
    pointers.push_back(
        &gcs.emplace_back(Gc{.generation = step.generation, .start_ms = start_ms, .history = history}));
  }
  return find_heap_growth(pointers, gcs.back().start_ms + idle_ms);
}

}  // namespace

TEST_CASE("a type retains what no root reaches without it", "[heap]") {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const auto type_count = static_cast<TypeIndex>(1 + seed % 25);
    const HeapGraph graph = random_heap_graph(seed, type_count);
    const uint64_t all = bytes_reached_without(graph, type_count);
    std::vector<uint64_t> expected;
    for (TypeIndex type = 0; type < type_count; ++type)
      expected.push_back(all - bytes_reached_without(graph, type));
    CAPTURE(seed);
    std::vector<bool> is_marked(type_count);
    is_marked[0] = true;
    std::vector<uint64_t> found;
    uint64_t marked_bytes = 0;
    for (const RetainedByType& type : find_retained(graph, is_marked)) {
      found.push_back(type.bytes);
      marked_bytes += type.marked_object_bytes;
    }
    REQUIRE(found == expected);
    REQUIRE(marked_bytes == expected[0]);
  }
}

TEST_CASE("a set of objects finds the same next member as an ordered set", "[heap]") {
  const size_t count = GENERATE(1U, 63U, 64U, 4095U, 4096U, 300'000U);
  std::mt19937_64 random(count);
  ObjectSet objects(count);
  std::set<size_t> expected;
  for (int round = 0; round < 500; ++round) {
    const size_t at = random() % (count + 1);
    const auto next = expected.lower_bound(at);
    REQUIRE(objects.first_from(at) == (next == expected.end() ? std::nullopt : std::optional(*next)));
    if (next != expected.end() && round % 2 == 0) {
      objects.erase(*next);
      expected.erase(next);
    } else if (at < count) {
      objects.insert(at);
      expected.insert(at);
    }
  }
}

TEST_CASE("a heap grows if what full GCs leave keeps rising", "[heap]") {
  const auto growth = growth_after({{2, 20}, {0, 90}, {2, 30}, {0, 99}, {2, 40}, {0, 45}});
  REQUIRE(growth);
  CHECK(growth->from_bytes == 20e6);
  CHECK(growth->to_bytes == 40e6);
  CHECK(growth->duration_ms == 12'000);
  CHECK(growth->survived_full_gc);
}

TEST_CASE("without a full GC, a heap grows only if old objects survive", "[heap]") {
  const auto growth = growth_after({{0, 10}, {1, 20}, {0, 30}, {1, 40}, {0, 50}});
  REQUIRE(growth);
  CHECK_FALSE(growth->survived_full_gc);
  CHECK_FALSE(growth_after({{0, 10}, {1, 20, 0.1}, {0, 30}, {1, 40, 0.1}, {0, 50}}));
  CHECK_FALSE(growth_after({{0, 10}, {0, 20}, {0, 30}, {0, 40}, {0, 50}}));
}

TEST_CASE("a heap that fills and empties, levels off or stays small does not grow", "[heap]") {
  CHECK_FALSE(growth_after({{0, 5}, {1, 30}, {1, 60}, {2, 20, 0.3}, {1, 30}, {1, 40}, {1, 50}, {1, 60}}));
  CHECK_FALSE(growth_after({{2, 20}, {1, 50}, {2, 21}, {1, 50}, {2, 20}, {1, 50}, {2, 21}, {1, 50}}));
  CHECK_FALSE(growth_after({{2, 10}, {2, 50}, {2, 80}, {2, 90}, {2, 91}, {2, 92}, {2, 92.5}, {2, 93}}));
  CHECK_FALSE(growth_after({{2, 1}, {2, 2}, {2, 3}, {2, 4}}));
  CHECK_FALSE(growth_after({{2, 1000}, {2, 1010}, {2, 1020}, {2, 1030}}));
  CHECK_FALSE(growth_after({{2, 10}, {2, 50}}));
  CHECK(growth_after({{2, 10}, {2, 50}, {2, 90}}));
  CHECK_FALSE(growth_after({{2, 10}, {2, 50}, {2, 90}}, 60'000));
}

TEST_CASE("a heap that levels off only when the load stops still grows", "[heap]") {
  const auto then = [](std::vector<GcLeaving> story, GcLeaving later) {
    story.insert(story.end(), 5, later);
    return growth_after(story);
  };
  const std::vector<GcLeaving> leak{{0, 10}, {1, 20}, {0, 30}, {1, 40}, {0, 50}};
  const auto growth = then(leak, {.generation = 0, .megabytes = 50, .allocated_megabytes = 5});
  REQUIRE(growth);
  CHECK(growth->stopped_with_load);
  CHECK(growth->duration_ms == 12'000);

  CHECK_FALSE(
      then(leak, {.generation = 0, .megabytes = 50, .allocated_megabytes = 50}));         // It is still busy.
  CHECK_FALSE(then(leak, {.generation = 2, .megabytes = 20, .allocated_megabytes = 5}));  // It was garbage.
  const std::vector<GcLeaving> cache{{0, 10}, {1, 30}, {0, 50}, {1, 50}, {0, 50}, {1, 50}, {0, 50}};
  CHECK_FALSE(then(cache, {.generation = 0, .megabytes = 50, .allocated_megabytes = 5}));
}

}  // namespace pvanalyze::test
