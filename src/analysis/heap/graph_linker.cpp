#include "pvanalyze/analysis/heap/graph_linker.h"

#include <bit>
#include <functional>

#include "pvanalyze/base/limits.h"

namespace pvanalyze {
namespace {

constexpr uint32_t slots_in_page = 256;

class ObjectsByPlace {
 public:
  // Empties the list.
  ObjectsByPlace(ChunkedList<uint32_t>& places, size_t place_count)
      : cells_(place_count / 64), objects_(places.size()) {
    for (size_t object = 0; object < places.size(); ++object)
      cells_[places[object] / 64].starts |= bit_of(places[object]);
    uint32_t count = 0;
    for (Cell& cell : cells_) {
      cell.starts_before = count;
      count += static_cast<uint32_t>(std::popcount(cell.starts));
    }
    ObjectIndex object = 0;
    places.drain([&](const std::vector<uint32_t>& chunk) {
      for (const uint32_t place : chunk) objects_[rank_of(place)] = object++;
    });
  }

  ObjectIndex operator()(uint32_t place) const {
    return (cells_[place / 64].starts & bit_of(place)) != 0 ? objects_[rank_of(place)] : no_object;
  }

 private:
  // 64 places.
  struct Cell {
    uint64_t starts = 0;
    uint32_t starts_before = 0;
  };

  static uint64_t bit_of(uint32_t place) { return uint64_t{1} << place % 64; }

  uint32_t rank_of(uint32_t place) const {
    const Cell& cell = cells_[place / 64];
    return cell.starts_before + static_cast<uint32_t>(std::popcount(cell.starts & (bit_of(place) - 1)));
  }

  std::vector<Cell> cells_;
  std::vector<ObjectIndex> objects_;  // in the order of their places
};

}  // namespace

void GraphLinker::add_object(uint64_t address, uint64_t size, TypeIndex type, uint64_t reference_count) {
  graph_.add_object(size, type, reference_count);
  places_.push_back(place_of(address));
}

void GraphLinker::add_root(uint64_t address, std::string_view name, RootKind kind) {
  roots_.push_back({place_of(address), root_names_.intern(name), kind});
}

HeapGraph GraphLinker::link() && {
  const ObjectsByPlace object_at(places_, page_numbers_.size() * slots_in_page);
  page_numbers_ = {};
  graph_.renumber_references(std::cref(object_at));
  for (const Root& root : roots_) {
    if (object_at(root.place) != no_object)
      graph_.add_root(object_at(root.place), root_names_[root.name], root.kind);
  }
  std::vector<HeapGraph::Dependent> dependents;
  for (const auto& [key, value] : dependents_) {
    if (object_at(key) != no_object && object_at(value) != no_object)
      dependents.emplace_back(object_at(key), object_at(value));
  }
  graph_.set_dependents(std::move(dependents));
  return std::move(graph_);
}

GraphLinker::Place GraphLinker::place_of(uint64_t address) {
  constexpr size_t most_pages = (size_t{1} << 32) / slots_in_page;
  const uint64_t slot = address >> slot_bits_;
  const auto [page, is_new] =
      page_numbers_.try_emplace(slot / slots_in_page, static_cast<uint32_t>(page_numbers_.size()));
  if (is_new && page_numbers_.size() > most_pages) limits::refuse("the pages of a heap snapshot", most_pages);
  return page->second * slots_in_page + static_cast<uint32_t>(slot % slots_in_page);
}

}  // namespace pvanalyze
