// The hash tables and the hash function of the whole program.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <functional>
#include <string_view>

namespace pvanalyze {

// Mixes the members of a key into one hash.
template <class... Integers>
size_t hash_of(Integers... values) {
  uint64_t hash = 0;
  ((hash = (hash ^ (hash >> 32) ^ static_cast<uint64_t>(values)) * 0x9E3779B97F4A7C15), ...);
  return static_cast<size_t>(hash ^ (hash >> 32));
}

// Hashes integers, enums, text, and keys that have a `hash()` member.
struct Hash {
  using is_transparent = void;

  template <class Key>
  size_t operator()(const Key& key) const noexcept {
    if constexpr (requires { key.hash(); }) {
      return key.hash();
    } else if constexpr (std::is_convertible_v<Key, std::string_view>) {
      return std::hash<std::string_view>()(key);
    } else {
      return hash_of(key);
    }
  }
};

// Its order differs between platforms, so nothing that is printed may depend on it. An insertion moves its
// values, so keep no reference across one.
template <class Key, class Value>
using HashMap = tsl::robin_map<Key, Value, Hash, std::equal_to<>>;

}  // namespace pvanalyze
