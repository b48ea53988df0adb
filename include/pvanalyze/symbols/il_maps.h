// Finds the IL instruction that a piece of jitted code came from, by the maps that the runtime writes.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "pvanalyze/symbols/frame.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

// Some code came from an instruction at one of these offsets, or between them.
struct IlRange {
  uint32_t first = 0;
  uint32_t last = 0;

  bool operator==(const IlRange&) const = default;
};

// The offsets of the nearest code on both sides of some that has none.
struct IlNeighbours {
  std::optional<uint32_t> before;
  std::optional<uint32_t> after;
  bool is_inlined = false;  // or else it follows an epilog
};

class IlMaps : Analyzer {
 public:
  explicit IlMaps(Dispatcher& events);

  // Maps take time and memory, so those that come before this call are passed over.
  void start_keeping() { is_keeping_ = true; }
  bool is_keeping() const { return is_keeping_; }

  // After the pass.

  bool has_map(const MethodBody& body) const { return map_of(body) != nullptr; }

  // Nothing in code that stands for no instruction, such as an epilog.
  std::optional<IlRange> il_range(const MethodBody& body, uint32_t native_offset) const;

  // Nothing in code that has an offset, and in a prolog or an epilog.
  std::optional<IlNeighbours> neighbours(const MethodBody& body, uint32_t native_offset) const;

  // Those that the map has for any code.
  std::set<uint32_t> il_offsets(const MethodBody& body) const;

 private:
  struct Key {
    ProcessId process;
    uint64_t method_id;
    uint64_t code_version;

    bool operator==(const Key&) const = default;
    size_t hash() const { return hash_of(process, method_id, code_version); }
  };

  struct Entry {
    uint32_t native_offset;
    int32_t il_offset;  // negative for the runtime's marks

    bool operator==(const Entry&) const = default;
    bool operator<(const Entry& other) const {
      return std::pair(native_offset, il_offset) < std::pair(other.native_offset, other.il_offset);
    }
  };

  using Map = std::vector<Entry>;  // sorted; empty if it cannot be trusted

  const Map* map_of(const MethodBody& body) const;
  static Map::const_iterator entry_at(const Map& map, uint32_t native_offset);
  static bool is_past_epilog(const Map& map, uint32_t native_offset);
  static std::optional<IlRange> range_around(const Map& map, Map::const_iterator unmapped);

  bool is_keeping_ = false;
  HashMap<Key, Map> maps_;
};

}  // namespace pvanalyze
