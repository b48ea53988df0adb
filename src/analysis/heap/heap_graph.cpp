#include "pvanalyze/analysis/heap/heap_graph.h"

#include <algorithm>

#include "pvanalyze/analysis/heap/heap_limits.h"
#include "pvanalyze/base/limits.h"
#include "pvanalyze/base/prefetch.h"

namespace pvanalyze {

void HeapGraph::add_object(uint64_t size, TypeIndex type, uint64_t reference_count) {
  if (objects_.size() == limits::heap_entries)
    limits::refuse("objects in a heap snapshot", limits::heap_entries);
  if (size >= huge) huge_sizes_[static_cast<ObjectIndex>(objects_.size())] = size;
  // A count that wraps this sum cannot match the references that come, so the graph is never walked.
  const uint64_t end = references_begin(objects_.size()) + reference_count;
  objects_.push_back(
      {static_cast<uint32_t>(std::min<uint64_t>(size, huge)), type, static_cast<uint32_t>(end)});
}

void HeapGraph::add_reference(ObjectIndex target) {
  if (targets_.size() == limits::heap_entries)
    limits::refuse("references in a heap snapshot", limits::heap_entries);
  targets_.push_back(target);
}

void HeapGraph::add_root(ObjectIndex object, std::string_view name, RootKind kind) {
  roots_.push_back({object, root_names_.intern(name), kind});
}

void HeapGraph::set_dependents(std::vector<Dependent> dependents) {
  dependents_ = std::move(dependents);
  std::sort(dependents_.begin(), dependents_.end());
  has_dependents_.resize(size());
  for (const auto& [key, value] : dependents_) has_dependents_[key] = true;
}

void HeapGraph::load(ObjectBatch& batch) const {
  for (const ObjectBatch::Entry& entry : batch.entries) prefetch(&objects_[entry.object]);
  for (ObjectBatch::Entry& entry : batch.entries) {
    const Object& object = objects_[entry.object];
    entry = {entry.object, object.type, bytes(entry.object), references_begin(entry.object),
             object.references_end};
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
