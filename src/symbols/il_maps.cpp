#include "pvanalyze/symbols/il_maps.h"

#include <algorithm>

#include "pvanalyze/schema/clr/view.h"

namespace pvanalyze {
namespace {

constexpr int32_t unmapped_mark = -1;
constexpr int32_t prolog_mark = -2;
constexpr int32_t epilog_mark = -3;

// The runtime cuts a map off here, and the code that it leaves out would be taken for its neighbours'.
constexpr size_t most_il_map_entries = 7000;

struct IlMapEvent : clr::View<IlMapEvent, clr::runtime(190), clr::rundown(149), clr::rundown(150)> {
  uint64_t method_id;
  uint64_t code_version;
  uint8_t extent;  // 0, unless the map is of a method's cold part
  Bytes il_offsets;
  Bytes native_offsets;

  void fields(auto& field) {
    field("MethodID", method_id);
    field("ReJITID", code_version);
    field("MethodExtent", extent);
    field("ILOffsets", il_offsets);
    field("NativeOffsets", native_offsets);
  }
};

}  // namespace

IlMaps::IlMaps(Dispatcher& events) {
  events.on<IlMapEvent>(
      [this](const Event& event, const IlMapEvent& written) {
        if (!is_keeping_ || written.extent != 0) return;
        Map map;
        ByteReader native_offsets(written.native_offsets);
        for (ByteReader il_offsets(written.il_offsets); !il_offsets.empty();)
          map.push_back({native_offsets.u32(), il_offsets.read<int32_t>()});
        if (map.size() >= most_il_map_entries) map.clear();
        std::sort(map.begin(), map.end());

        // The id of an unloaded method is used again. Two maps that differ cannot be told apart.
        const auto entry =
            maps_.try_emplace({event.process, written.method_id, written.code_version}, map).first;
        if (entry->second != map) entry.value().clear();
      },
      whole_trace);
}

const IlMaps::Map* IlMaps::map_of(const MethodBody& body) const {
  // Precompiled code has no map, but can share its version number with code that has.
  if (!body.is_jitted) return nullptr;
  const auto found = maps_.find(Key{body.process, body.method_id, body.code_version});
  if (found == maps_.end() || found->second.empty()) return nullptr;
  return found->second.back().native_offset <= body.size ? &found->second : nullptr;
}

// Of the entries at one native offset, all but the last made no code. The map's end if there is none.
IlMaps::Map::const_iterator IlMaps::entry_at(const Map& map, uint32_t native_offset) {
  const auto after = std::upper_bound(map.begin(), map.end(), Entry{native_offset, INT32_MAX});
  return after == map.begin() ? map.end() : std::prev(after);
}

// Code that has lost its offset can follow an epilog, and no entry says where that ends.
bool IlMaps::is_past_epilog(const Map& map, uint32_t native_offset) {
  constexpr uint32_t usual_epilog_size = 16;
  const auto entry = entry_at(map, native_offset);
  return entry != map.end() && native_offset - entry->native_offset >= usual_epilog_size &&
         std::binary_search(map.begin(), map.end(), Entry{entry->native_offset, epilog_mark});
}

std::optional<IlRange> IlMaps::il_range(const MethodBody& body, uint32_t native_offset) const {
  const Map* const map = map_of(body);
  if (map == nullptr) return std::nullopt;
  const auto entry = entry_at(*map, native_offset);
  if (entry == map->end() || is_past_epilog(*map, native_offset)) return std::nullopt;
  if (entry->il_offset == prolog_mark) return IlRange();
  if (entry->il_offset == unmapped_mark) return range_around(*map, entry);
  if (entry->il_offset < 0) return std::nullopt;
  return IlRange{static_cast<uint32_t>(entry->il_offset), static_cast<uint32_t>(entry->il_offset)};
}

std::optional<IlNeighbours> IlMaps::neighbours(const MethodBody& body, uint32_t native_offset) const {
  const Map* const map = map_of(body);
  if (map == nullptr) return std::nullopt;
  const auto entry = entry_at(*map, native_offset);
  if (entry == map->end()) return std::nullopt;
  IlNeighbours found{.is_inlined = entry->il_offset == unmapped_mark};
  if (!found.is_inlined && !is_past_epilog(*map, native_offset)) return std::nullopt;
  // Rarely run code is moved behind the last epilog, where its neighbours have nothing to do with it.
  const auto is_epilog = [](const Entry& other) { return other.il_offset == epilog_mark; };
  if (found.is_inlined && std::none_of(entry, map->end(), is_epilog)) return found;
  const auto is_marked = [](const Entry& other) { return other.il_offset != unmapped_mark; };
  const auto before = std::find_if(std::make_reverse_iterator(entry), map->rend(), is_marked);
  if (found.is_inlined && before != map->rend() && before->il_offset >= 0) found.before = before->il_offset;
  if (const auto after = std::find_if(std::next(entry), map->end(), is_marked); after != map->end()) {
    if (const int32_t offset = entry_at(*map, after->native_offset)->il_offset; offset >= 0)
      found.after = offset;
  }
  return found;
}

std::set<uint32_t> IlMaps::il_offsets(const MethodBody& body) const {
  std::set<uint32_t> offsets;
  if (const Map* const map = map_of(body)) {
    for (const Entry& entry : *map) {
      if (entry.il_offset >= 0) offsets.insert(static_cast<uint32_t>(entry.il_offset));
    }
  }
  return offsets;
}

// The JIT gives no offset to a method that it inlines into the middle of a statement. Where the code on both
// sides follows the order of the IL, it belongs between them.
std::optional<IlRange> IlMaps::range_around(const Map& map, Map::const_iterator unmapped) {
  const auto is_marked = [](const Entry& entry) { return entry.il_offset != unmapped_mark; };
  const auto before = std::find_if(std::make_reverse_iterator(unmapped), map.rend(), is_marked);
  const auto after = std::find_if(unmapped, map.end(), is_marked);
  if (before == map.rend() || before->il_offset < 0 || after == map.end()) return std::nullopt;
  const auto first = static_cast<uint32_t>(before->il_offset);
  const int32_t next = entry_at(map, after->native_offset)->il_offset;
  if (next >= before->il_offset) return IlRange{first, std::max(first + 1, static_cast<uint32_t>(next)) - 1};
  const bool is_last_statement = next < 0 && std::none_of(map.begin(), map.end(), [&](const Entry& entry) {
                                   return entry.il_offset > before->il_offset;
                                 });
  return is_last_statement ? std::optional(IlRange{first, first}) : std::nullopt;
}

}  // namespace pvanalyze
