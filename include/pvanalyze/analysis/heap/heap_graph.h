// The objects of one heap snapshot and the references between them.
//
// A walk of a large heap spends its time waiting for memory. So walks take objects in batches, whose loads
// do not depend on each other and can overlap.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "pvanalyze/analysis/heap/chunked_list.h"
#include "pvanalyze/base/interner.h"

namespace pvanalyze {

// Objects and types are numbered from 0 within a snapshot.
using ObjectIndex = uint32_t;
using TypeIndex = uint32_t;

inline constexpr ObjectIndex no_object = UINT32_MAX;

// Some objects, copied out of a graph with the objects that they keep alive.
struct ObjectBatch {
  static constexpr size_t best_size = 256;

  struct Entry {
    ObjectIndex object = 0;
    TypeIndex type = 0;
    uint64_t bytes = 0;
    size_t targets_begin = 0;
    size_t targets_end = 0;
  };

  std::vector<Entry> entries;
  std::vector<ObjectIndex> targets;

  std::span<const ObjectIndex> targets_of(const Entry& entry) const {
    return std::span(targets).subspan(entry.targets_begin, entry.targets_end - entry.targets_begin);
  }
};

// From the most telling to the least.
enum class RootKind : uint8_t { static_field, unnamed_static, other };

class HeapGraph {
 public:
  struct Root {
    ObjectIndex object;
    uint32_t name;  // in `root_names`
    RootKind kind;
  };

  using Dependent = std::pair<ObjectIndex, ObjectIndex>;  // a key, and the value that it keeps alive

  // While it is filled. Each object takes the next `reference_count` references, which may come before or
  // after it. As many must have come before the graph is walked.

  void add_object(uint64_t size, TypeIndex type, uint64_t reference_count);
  void add_reference(ObjectIndex target);
  void add_root(ObjectIndex object, std::string_view name, RootKind kind);
  void set_dependents(std::vector<Dependent> dependents);  // after the last object

  // For references that were added under other numbers than their objects'. The result may be `no_object`.
  template <class Function>
  void renumber_references(Function object_for) {
    for (size_t at = 0; at < targets_.size(); ++at) targets_[at] = object_for(targets_[at]);
  }

  // After that.

  size_t size() const { return objects_.size(); }
  TypeIndex type(ObjectIndex object) const { return objects_[object].type; }
  const std::vector<Root>& roots() const { return roots_; }
  const Interner<std::string>& root_names() const { return root_names_; }

  uint64_t bytes(ObjectIndex object) const {
    const uint32_t size = objects_[object].size;
    return size == huge ? huge_sizes_.at(object) : size;
  }

  // Fills in a batch whose entries have only their `object`.
  void load(ObjectBatch& batch) const;

 private:
  static constexpr uint32_t huge = UINT32_MAX;

  struct Object {
    uint32_t size;  // or `huge`
    TypeIndex type;
    uint32_t references_end;  // in `targets_`; they begin where those of the object before end
  };

  uint32_t references_begin(size_t object) const {
    return object == 0 ? 0 : objects_[object - 1].references_end;
  }

  ChunkedList<Object> objects_;
  HashMap<ObjectIndex, uint64_t> huge_sizes_;
  ChunkedList<ObjectIndex> targets_;
  std::vector<Dependent> dependents_;  // sorted
  std::vector<bool> has_dependents_;
  std::vector<Root> roots_;
  Interner<std::string> root_names_;
};

}  // namespace pvanalyze
