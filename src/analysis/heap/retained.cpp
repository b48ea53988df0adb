#include "pvanalyze/analysis/heap/retained.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "pvanalyze/analysis/heap/heap_limits.h"
#include "pvanalyze/analysis/heap/object_set.h"
#include "pvanalyze/base/prefetch.h"

namespace pvanalyze {
namespace {

// Sets of types. A set is one type on top of an older set, so sets share their memory.
class TypeSets {
 public:
  using Id = uint32_t;
  static constexpr Id empty = 0;

  TypeSets(size_t type_count, size_t object_count)
      : marks_(type_count),
        additions_(std::bit_ceil(std::min(object_count, cache_slots))),
        intersections_(additions_.size()) {
    links_.push_back({empty, 0, 0, 0});
  }

  size_t size() const { return links_.size(); }
  Id rest(Id set) const { return links_[set].rest; }
  size_t count(Id set) const { return links_[set].count; }
  const void* address_of(Id set) const { return &links_[set]; }
  TypeIndex top(Id set) const { return links_[set].top; }

  bool contains(Id set, TypeIndex type) const {
    for (; (links_[set].bits & bit_of(type)) != 0; set = rest(set)) {
      if (top(set) == type) return true;
    }
    return false;
  }

  Id with(Id set, TypeIndex type) {
    return cached(additions_, set, type, [&] {
      if (count(set) == limits::heap_path_types || contains(set, type)) return set;
      links_.push_back({set, type, links_[set].count + 1, links_[set].bits | bit_of(type)});
      return static_cast<Id>(links_.size() - 1);
    });
  }

  // It is `set` itself if that loses nothing.
  Id intersection(Id set, Id other) {
    if (set == other || set == empty) return set;
    if ((links_[set].bits & links_[other].bits) == 0) return empty;
    return cached(intersections_, set, other, [&] { return intersect(set, other); });
  }

 private:
  struct Link {
    Id rest;
    TypeIndex top;
    uint32_t count;
    uint32_t bits;  // of all its types; most sets that have nothing in common differ here
  };

  static uint32_t bit_of(TypeIndex type) { return uint32_t{1} << type % 32; }

  struct Slot {
    Id left = UINT32_MAX;
    uint32_t right = 0;
    Id result = empty;
  };

  static constexpr size_t cache_slots = size_t{1} << 15;

  // A heap repeats a few shapes many times. A forgotten result only costs a second copy of a set.
  template <class Compute>
  static Id cached(std::vector<Slot>& cache, Id left, uint32_t right, Compute compute) {
    Slot& slot = cache[hash_of(left, right) & (cache.size() - 1)];
    if (slot.left != left || slot.right != right) slot = {left, right, compute()};
    return slot.result;
  }

  Id intersect(Id set, Id other) {
    ++mark_;
    for (Id part = other; part != empty; part = rest(part)) marks_[top(part)] = mark_;

    // All below the oldest type that is dropped stays as it is. What is kept above it is put back on.
    Id result = set;
    size_t kept_above = 0;
    kept_.clear();
    for (Id part = set; part != empty; part = rest(part)) {
      if (marks_[top(part)] == mark_) {
        kept_.push_back(top(part));
      } else {
        result = rest(part);
        kept_above = kept_.size();
      }
    }
    while (kept_above > 0) result = with(result, kept_[--kept_above]);
    return result;
  }

  ChunkedList<Link> links_;
  std::vector<uint64_t> marks_;  // by type
  uint64_t mark_ = 0;
  std::vector<TypeIndex> kept_;
  std::vector<Slot> additions_;
  std::vector<Slot> intersections_;
};

constexpr TypeSets::Id unreached_object = UINT32_MAX;

// Finds for each object the types that every path to it passes through. Any order gives the same result, but
// objects mostly refer to their neighbours, so sweeps from the first to the last seldom wait for memory.
class DominatorSearch {
 public:
  DominatorSearch(const HeapGraph& graph, TypeSets& sets)
      : graph_(graph), sets_(sets), dominators_(graph.size(), unreached_object), has_changed_(graph.size()) {}

  std::vector<TypeSets::Id> run() {
    for (const HeapGraph::Root& root : graph_.roots()) arrive(root.object, TypeSets::empty);
    while (take_batch()) {
      graph_.load(batch_);
      // Each loop asks for the memory that the next one reads. They cannot move into a function of their own,
      // since GCC drops the call to one that only prefetches.
      for (const ObjectIndex target : batch_.targets) prefetch(&dominators_[target]);
      for (const ObjectBatch::Entry& entry : batch_.entries)
        prefetch(sets_.address_of(dominators_[entry.object]));
      for (const ObjectIndex target : batch_.targets) {
        if (dominators_[target] != unreached_object) prefetch(sets_.address_of(dominators_[target]));
      }
      for (const ObjectBatch::Entry& entry : batch_.entries) pass_on(entry);
    }
    return std::move(dominators_);
  }

 private:
  bool take_batch() {
    batch_.entries.clear();
    if (!has_changed_.first_from(swept_)) swept_ = 0;
    while (batch_.entries.size() < ObjectBatch::best_size) {
      const std::optional<size_t> object = has_changed_.first_from(swept_);
      if (!object) break;
      batch_.entries.push_back({static_cast<ObjectIndex>(*object)});
      swept_ = *object + 1;
    }
    return !batch_.entries.empty();
  }

  // A set with the object's own type on top is made only for a target that would keep that type.
  void pass_on(const ObjectBatch::Entry& entry) {
    has_changed_.erase(entry.object);
    const TypeSets::Id set = dominators_[entry.object];
    for (const ObjectIndex target : batch_.targets_of(entry)) {
      const TypeSets::Id known = dominators_[target];
      const bool keeps_type = known == unreached_object || sets_.contains(known, entry.type);
      arrive(target, keeps_type ? sets_.with(set, entry.type) : set);
    }
  }

  void arrive(ObjectIndex object, TypeSets::Id passed) {
    TypeSets::Id& known = dominators_[object];
    const TypeSets::Id common = known == unreached_object ? passed : sets_.intersection(known, passed);
    if (std::exchange(known, common) != common) has_changed_.insert(object);
  }

  const HeapGraph& graph_;
  TypeSets& sets_;
  std::vector<TypeSets::Id> dominators_;
  ObjectSet has_changed_;  // since it last passed its set on
  size_t swept_ = 0;       // the objects before this one, in the current sweep
  ObjectBatch batch_;
};

}  // namespace

std::vector<RetainedByType> find_retained(const HeapGraph& graph, const std::vector<bool>& is_marked) {
  TypeSets sets(is_marked.size(), graph.size());
  std::vector<TypeSets::Id> dominators = DominatorSearch(graph, sets).run();
  std::replace(dominators.begin(), dominators.end(), unreached_object, TypeSets::empty);
  std::vector<bool> has_marked(sets.size());
  for (TypeSets::Id set = 1; set < sets.size(); ++set)
    has_marked[set] = is_marked[sets.top(set)] || has_marked[sets.rest(set)];

  std::vector<RetainedByType> retained(is_marked.size());
  std::vector<uint64_t> bytes_under(sets.size());
  HashMap<TypeSets::Id, uint64_t> marked_bytes_under;  // There are few.
  for (ObjectIndex object = 0; object < graph.size(); ++object) {
    if (const size_t ahead = object + size_t{16}; ahead < graph.size()) {
      prefetch(sets.address_of(dominators[ahead]));
      prefetch(&bytes_under[dominators[ahead]]);
    }
    const TypeSets::Id set = dominators[object];
    const TypeIndex type = graph.type(object);
    const uint64_t bytes = graph.bytes(object);
    const uint64_t own_bytes = sets.contains(set, type) ? 0 : bytes;  // Else the set brings them.
    bytes_under[set] += bytes;
    retained[type].bytes += own_bytes;
    if (!is_marked[type] && !has_marked[set]) continue;
    marked_bytes_under[set] += bytes;
    retained[type].marked_bytes += own_bytes;
    ++retained[type].marked_objects;
    retained[type].marked_object_bytes += bytes;
  }
  for (auto set = static_cast<TypeSets::Id>(sets.size() - 1); set != TypeSets::empty; --set) {
    retained[sets.top(set)].bytes += bytes_under[set];
    bytes_under[sets.rest(set)] += bytes_under[set];
  }
  for (const auto& [whole_set, bytes] : marked_bytes_under) {
    for (TypeSets::Id set = whole_set; set != TypeSets::empty; set = sets.rest(set))
      retained[sets.top(set)].marked_bytes += bytes;
  }
  return retained;
}

}  // namespace pvanalyze
