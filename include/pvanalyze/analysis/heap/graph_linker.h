// Makes a graph of objects that are known by their addresses, as the runtime's events give them.
//
// A table of all addresses would be larger than the graph, and each look-up would miss the cache. So an
// address is first shortened to a *place* of 32 bits: the number of its page, in order of first use, and its
// slot in that. One bit for each place tells whether an object starts there, and counting bits finds which.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "pvanalyze/analysis/heap/heap_graph.h"

namespace pvanalyze {

class GraphLinker {
 public:
  // No object is smaller than two pointers, so no two start in one slot of that size.
  explicit GraphLinker(uint8_t pointer_size) : slot_bits_(pointer_size == 4 ? 3 : 4) {}

  // Objects and references must each come in the runtime's order.
  void add_object(uint64_t address, uint64_t size, TypeIndex type, uint64_t reference_count);
  void add_reference(uint64_t target) { graph_.add_reference(place_of(target)); }
  void add_dependent(uint64_t key, uint64_t value) {
    dependents_.emplace_back(place_of(key), place_of(value));
  }
  void add_root(uint64_t address, std::string_view name, RootKind kind);

  // As many references must have come as the objects claimed. Those to no object are dropped.
  HeapGraph link() &&;

 private:
  using Place = uint32_t;

  struct Root {
    Place place;
    uint32_t name;  // in `root_names_`
    RootKind kind;
  };

  Place place_of(uint64_t address);

  unsigned slot_bits_;
  HashMap<uint64_t, uint32_t> page_numbers_;
  HeapGraph graph_;
  ChunkedList<Place> places_;  // by object
  std::vector<std::pair<Place, Place>> dependents_;
  std::vector<Root> roots_;
  Interner<std::string> root_names_;
};

}  // namespace pvanalyze
