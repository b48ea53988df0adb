// Tables that remember the order in which their keys first came, which makes output reproducible.
#pragma once

#include <deque>
#include <utility>

#include "pvanalyze/base/hash.h"

namespace pvanalyze {

template <class Id>
constexpr size_t index_of(Id id) {
  return static_cast<size_t>(id);
}

// Numbers distinct keys from 0. References to keys last as long as the table.
template <class Key, class Id = uint32_t>
class Interner {
 public:
  template <class Like>
  Id intern(const Like& key) {
    if (const auto found = ids_.find(key); found != ids_.end()) return found->second;
    const auto id = static_cast<Id>(keys_.size());
    ids_.emplace(keys_.emplace_back(key), id);
    return id;
  }

  const Key& operator[](Id id) const { return keys_[index_of(id)]; }
  size_t size() const { return keys_.size(); }
  const std::deque<Key>& keys() const { return keys_; }

 private:
  HashMap<Key, Id> ids_;
  std::deque<Key> keys_;
};

// A map that iterates in order of first use. References last as long as the map.
template <class Key, class Value>
class OrderedMap {
 public:
  using Entry = std::pair<Key, Value>;

  template <class Like>
  Value& operator[](const Like& key) {
    if (const auto found = index_.find(key); found != index_.end()) return entries_[found->second].second;
    Entry& entry = entries_.emplace_back(Key(key), Value());
    index_.emplace(entry.first, entries_.size() - 1);
    return entry.second;
  }

  template <class Like>
  const Value* find(const Like& key) const {
    const auto found = index_.find(key);
    return found == index_.end() ? nullptr : &entries_[found->second].second;
  }

  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }

 private:
  HashMap<Key, size_t> index_;
  std::deque<Entry> entries_;
};

}  // namespace pvanalyze
