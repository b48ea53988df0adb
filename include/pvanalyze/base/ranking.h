// Puts rows in order and keeps the first of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace pvanalyze {

// Largest key first. Equal keys keep their order, so the result is the same on every platform.
template <class Row, class Key>
void rank_by(std::vector<Row>& rows, Key key) {
  std::stable_sort(rows.begin(), rows.end(),
                   [&key](const Row& a, const Row& b) { return std::invoke(key, a) > std::invoke(key, b); });
}

// Smallest key first, and as stable.
template <class Row, class Key>
void sort_by(std::vector<Row>& rows, Key key) {
  std::stable_sort(rows.begin(), rows.end(),
                   [&key](const Row& a, const Row& b) { return std::invoke(key, a) < std::invoke(key, b); });
}

// A count of 0 keeps all, as with `--top 0`.
template <class Row>
void keep_top(std::vector<Row>& rows, size_t count) {
  if (count != 0 && count < rows.size())
    rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(count), rows.end());
}

}  // namespace pvanalyze
