// The step on a binary heap that the standard library lacks.
#pragma once

#include <cstddef>
#include <vector>

namespace pvanalyze {

// Puts `item` in the place of the top, which is the item that comes before all others. A pop with a push
// would walk the heap twice.
template <class Item, class Order>
[[gnu::always_inline]] inline void replace_top(std::vector<Item>& heap, Item item, Order comes_before) {
  const size_t size = heap.size();
  size_t at = 0;
  for (size_t child = 1; child < size; at = child, child = 2 * at + 1) {
    if (child + 1 < size && comes_before(heap[child + 1], heap[child])) ++child;
    if (!comes_before(heap[child], item)) break;
    heap[at] = heap[child];
  }
  heap[at] = item;
}

}  // namespace pvanalyze
