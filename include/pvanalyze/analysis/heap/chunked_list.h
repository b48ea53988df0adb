// A list of many millions of small values. A vector needs twice its size while it grows, and a deque has so
// many small blocks that finding the right one misses the cache.
#pragma once

#include <cstddef>
#include <vector>

namespace pvanalyze {

template <class T>
class ChunkedList {
 public:
  size_t size() const { return size_; }
  const T& operator[](size_t index) const { return chunks_[index / chunk_size][index % chunk_size]; }
  T& operator[](size_t index) { return chunks_[index / chunk_size][index % chunk_size]; }

  void push_back(const T& value) {
    if (size_ % chunk_size == 0) chunks_.emplace_back().reserve(size_ == 0 ? 0 : chunk_size);
    ++size_;
    chunks_.back().push_back(value);
  }

  // Calls `take(chunk)` for each vector of values in order, and frees it at once. The list is then empty.
  template <class Take>
  void drain(Take take) {
    for (std::vector<T>& chunk : chunks_) {
      take(chunk);
      chunk = std::vector<T>();
    }
    *this = {};
  }

 private:
  static constexpr size_t chunk_size = size_t{1} << 16;

  std::vector<std::vector<T>> chunks_;
  size_t size_ = 0;
};

}  // namespace pvanalyze
