// A set of a snapshot's objects that quickly finds its next member, however few it has. It is a bit for each
// object, under levels of bits that each say whether a word of the level below has any.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

namespace pvanalyze {

class ObjectSet {
 public:
  explicit ObjectSet(size_t object_count) {
    size_t words = object_count;
    do {
      words = words / 64 + 1;
      levels_.emplace_back(words + 1);  // A search may begin one word past the end.
    } while (words > 1);
  }

  void insert(size_t at) {
    for (std::vector<uint64_t>& level : levels_) {
      const bool had_any = level[at / 64] != 0;
      level[at / 64] |= uint64_t{1} << at % 64;
      if (had_any) return;
      at /= 64;
    }
  }

  void erase(size_t at) {
    for (std::vector<uint64_t>& level : levels_) {
      level[at / 64] &= ~(uint64_t{1} << at % 64);
      if (level[at / 64] != 0) return;
      at /= 64;
    }
  }

  // `at` may be as high as the count of objects.
  std::optional<size_t> first_from(size_t at, size_t level = 0) const {
    if (level == levels_.size()) return std::nullopt;
    if (const uint64_t later = levels_[level][at / 64] >> at % 64; later != 0) return at + lowest_bit(later);
    const std::optional<size_t> word = first_from(at / 64 + 1, level + 1);
    if (!word) return std::nullopt;
    return *word * 64 + lowest_bit(levels_[level][*word]);
  }

 private:
  static size_t lowest_bit(uint64_t word) { return static_cast<size_t>(std::countr_zero(word)); }

  std::vector<std::vector<uint64_t>> levels_;
};

}  // namespace pvanalyze
