#include "pvanalyze/symbols/il_maps.h"

#include <algorithm>

#include "pvanalyze/schema/clr/view.h"

namespace pvanalyze {
namespace {

constexpr int32_t prolog_mark = -2;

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

std::optional<uint32_t> IlMaps::il_offset(const MethodBody& body, uint32_t native_offset) const {
  const Map* const map = map_of(body);
  if (map == nullptr) return std::nullopt;
  // Of the entries at one native offset, all but the last made no code.
  const auto after = std::upper_bound(map->begin(), map->end(), Entry{native_offset, INT32_MAX});
  if (after == map->begin()) return std::nullopt;
  const int32_t offset = std::prev(after)->il_offset;
  if (offset == prolog_mark) return 0;
  return offset >= 0 ? std::optional<uint32_t>(offset) : std::nullopt;
}

}  // namespace pvanalyze
