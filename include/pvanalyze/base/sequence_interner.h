// Numbers distinct sequences of integers from 0, such as call stacks. There can be millions, so they lie
// packed in a few large chunks. Views last as long as the table.
#pragma once

#include <algorithm>
#include <deque>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

#include "pvanalyze/base/interner.h"

namespace pvanalyze {

template <class Element, class Id>
class SequenceInterner {
 public:
  using Sequence = std::span<const Element>;

  Id intern(Sequence sequence) {
    const size_t hash = Hash()(bytes_of(sequence));
    const auto is_same = [&](size_t at) { return bytes_of(view(at)) == bytes_of(sequence); };
    if (const std::optional<size_t> found = index_.find(hash, is_same)) return static_cast<Id>(*found);

    std::vector<Element>& chunk = chunk_with_room(sequence.size());
    places_.push_back({static_cast<uint32_t>(chunks_.size() - 1), static_cast<uint32_t>(chunk.size())});
    chunk.insert(chunk.end(), sequence.begin(), sequence.end());
    return static_cast<Id>(index_.add(hash));
  }

  Sequence operator[](Id id) const { return view(index_of(id)); }
  size_t size() const { return places_.size(); }

  // Frees the memory that only `intern` needs.
  void close() { index_.forget(); }

 private:
  // A sequence ends where the next in its chunk begins.
  struct Place {
    uint32_t chunk;
    uint32_t begin;
  };

  static std::string_view bytes_of(Sequence sequence) {
    return {reinterpret_cast<const char*>(sequence.data()), sequence.size_bytes()};
  }

  Sequence view(size_t index) const {
    const auto place = places_.begin() + static_cast<ptrdiff_t>(index);
    const auto next = std::next(place);
    const Sequence rest = Sequence(chunks_[place->chunk]).subspan(place->begin);
    return next != places_.end() && next->chunk == place->chunk ? rest.first(next->begin - place->begin)
                                                                : rest;
  }

  // A chunk never grows beyond what it reserved, since that would move its elements.
  std::vector<Element>& chunk_with_room(size_t count) {
    constexpr size_t largest_chunk = 65'536;
    if (chunks_.empty() || chunks_.back().capacity() - chunks_.back().size() < count) {
      const size_t doubled = chunks_.empty() ? 0 : 2 * chunks_.back().capacity();
      chunks_.emplace_back().reserve(std::max(count, std::min(doubled, largest_chunk)));
    }
    return chunks_.back();
  }

  std::vector<std::vector<Element>> chunks_;
  std::deque<Place> places_;
  HashIndex index_;
};

}  // namespace pvanalyze
