#include "pvanalyze/analysis/heap/heap_graph.h"

#include <algorithm>

#include "pvanalyze/analysis/heap/heap_limits.h"
#include "pvanalyze/base/limits.h"
#include "pvanalyze/base/prefetch.h"

namespace pvanalyze {

// Finds the object at an address. Unlike a HashMap, it can prefetch, and its size is not a power of two.
class HeapGraph::AddressIndex {
 public:
  explicit AddressIndex(ChunkedList<uint64_t>& addresses)
      : slots_(addresses.size() + addresses.size() / 2 + 1) {
    ObjectIndex object = 0;
    for_each_slot(addresses, [&object](Slot& slot, uint64_t address) { slot = {address, object++}; });
  }

  ObjectIndex find(uint64_t address) { return slot_of(address).object; }

  // Calls `visit(slot, address)` for each address, and empties the list.
  template <class Visitor>
  void for_each_slot(ChunkedList<uint64_t>& addresses, Visitor visit) {
    constexpr size_t ahead = 16;
    addresses.drain([&](const std::vector<uint64_t>& chunk) {
      for (size_t at = 0; at < chunk.size(); ++at) {
        if (at + ahead < chunk.size()) prefetch(&slots_[home_of(chunk[at + ahead])]);
        visit(slot_of(chunk[at]), chunk[at]);
      }
    });
  }

 private:
  struct Slot {
    uint64_t address = 0;
    ObjectIndex object = no_object;
  };

  size_t home_of(uint64_t address) const { return hash_of(address, 0) % slots_.size(); }

  // The slot that has the address, or the free one where it belongs.
  Slot& slot_of(uint64_t address) {
    size_t at = home_of(address);
    while (slots_[at].object != no_object && slots_[at].address != address)
      at = at + 1 == slots_.size() ? 0 : at + 1;
    return slots_[at];
  }

  std::vector<Slot> slots_;
};

void HeapGraph::add_object(uint64_t address, uint64_t size, TypeIndex type, uint64_t reference_count) {
  if (objects_.size() == limits::heap_entries)
    limits::refuse("objects in a heap snapshot", limits::heap_entries);
  // A count that wraps this sum cannot match the references that come, so the graph is never linked.
  const uint64_t end = references_begin(objects_.size()) + reference_count;
  addresses_.push_back(address);
  objects_.push_back({size, type, static_cast<uint32_t>(end)});
}

void HeapGraph::add_root(uint64_t address, std::string_view name, bool is_static) {
  root_addresses_.emplace_back(address, Root{no_object, root_names_.intern(name), is_static});
}

void HeapGraph::link() {
  if (target_addresses_.size() > limits::heap_entries)
    limits::refuse("references in a heap snapshot", limits::heap_entries);
  AddressIndex index(addresses_);
  index.for_each_slot(target_addresses_,
                      [this](const auto& slot, uint64_t) { targets_.push_back(slot.object); });

  for (auto [address, root] : std::exchange(root_addresses_, {})) {
    root.object = index.find(address);
    if (root.object != no_object) roots_.push_back(root);
  }

  has_dependents_.resize(size());
  for (const auto& [key, value] : std::exchange(dependent_addresses_, {})) {
    const Dependent dependent{index.find(key), index.find(value)};
    if (dependent.first == no_object || dependent.second == no_object) continue;
    dependents_.push_back(dependent);
    has_dependents_[dependent.first] = true;
  }
  std::sort(dependents_.begin(), dependents_.end());
}

void HeapGraph::load(ObjectBatch& batch) const {
  for (const ObjectBatch::Entry& entry : batch.entries) prefetch(&objects_[entry.object]);
  for (ObjectBatch::Entry& entry : batch.entries) {
    const Object& object = objects_[entry.object];
    entry = {entry.object, object.type, object.size, references_begin(entry.object), object.references_end};
  }
  for (const ObjectBatch::Entry& entry : batch.entries) {
    if (entry.targets_begin < entry.targets_end) prefetch(&targets_[entry.targets_begin]);
  }
  batch.targets.clear();
  for (ObjectBatch::Entry& entry : batch.entries) {
    for (size_t at = std::exchange(entry.targets_begin, batch.targets.size()); at < entry.targets_end; ++at) {
      if (targets_[at] != no_object) batch.targets.push_back(targets_[at]);
    }
    if (!dependents_.empty() && has_dependents_[entry.object]) {
      auto pair = std::lower_bound(dependents_.begin(), dependents_.end(), Dependent{entry.object, 0});
      for (; pair != dependents_.end() && pair->first == entry.object; ++pair)
        batch.targets.push_back(pair->second);
    }
    entry.targets_end = batch.targets.size();
  }
}

}  // namespace pvanalyze
