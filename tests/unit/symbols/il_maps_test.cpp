// From an offset in jitted code to the IL that it came from.
#include "pvanalyze/symbols/il_maps.h"

#include "pvanalyze/trace/event_feed.h"
#include "support/check.h"
#include "support/runtime_trace.h"

namespace pvanalyze::test {
namespace {

using NativeAndIlOffsets = std::vector<std::pair<uint32_t, int32_t>>;

// "20-24", or "none".
std::string il_range_in(const NativeAndIlOffsets& entries, uint32_t native_offset) {
  constexpr uint64_t method_id = 7;
  Payload payload;
  payload.u64(method_id).u64(0).u8(0).u16(static_cast<uint16_t>(entries.size()));
  for (const auto& entry : entries) payload.u32(static_cast<uint32_t>(entry.second));
  for (const auto& entry : entries) payload.u32(entry.first);
  payload.u16(0);

  Dispatcher events;
  IlMaps maps(events);
  maps.start_keeping();
  const EventFeed feed(events);
  feed.dispatch({.type = &feed.define({runtime_provider, 190, 0}), .payload = payload.bytes()});
  const std::optional<IlRange> range =
      maps.il_range({.size = 1000, .is_jitted = true, .method_id = method_id}, native_offset);
  return range ? std::to_string(range->first) + "-" + std::to_string(range->last) : "none";
}

}  // namespace

// In a map, -1 marks code without an offset, -2 the prolog and -3 an epilog.
TEST_CASE("inlined code without an offset lies between its neighbours", "[symbols][lines]") {
  // What .NET 10 made of `GC.KeepAlive(new XmlSerializer(type, new XmlRootAttribute(name)))`.
  const NativeAndIlOffsets real{{0, -2}, {19, 0}, {55, 20}, {155, -1}, {642, -3}, {642, 25}, {679, -1}};
  CHECK(il_range_in(real, 5) == "0-0");
  CHECK(il_range_in(real, 154) == "20-20");
  CHECK(il_range_in(real, 155) == "20-24");
  CHECK(il_range_in(real, 700) == "none");

  CHECK(il_range_in({{0, 0}, {10, 6}, {20, -1}, {30, -1}, {40, 6}}, 35) == "6-6");
  CHECK(il_range_in({{0, 0}, {10, 6}, {20, -1}, {40, -3}}, 25) == "6-6");
}

TEST_CASE("code without an offset has none if its neighbours are out of order", "[symbols][lines]") {
  CHECK(il_range_in({{0, 0}, {10, 30}, {20, -1}, {40, 6}}, 25) == "none");
  CHECK(il_range_in({{0, 0}, {10, 6}, {20, -1}, {40, -3}, {50, 30}}, 25) == "none");
  CHECK(il_range_in({{0, 0}, {10, -3}, {20, -1}, {40, 6}}, 25) == "none");
  CHECK(il_range_in({{0, -2}, {20, -1}, {40, 6}}, 25) == "none");
}

}  // namespace pvanalyze::test
