// From an offset in jitted code to the IL and the statement that it came from.
#include "pvanalyze/symbols/il_maps.h"

#include <fmt/format.h>

#include <random>

#include "pvanalyze/symbols/compiled_statements.h"
#include "pvanalyze/trace/event_feed.h"
#include "support/check.h"
#include "support/runtime_trace.h"

namespace pvanalyze::test {
namespace {

using NativeAndIlOffsets = std::vector<std::pair<uint32_t, int32_t>>;

// A method of 1,000 bytes with that map.
struct MappedMethod {
  explicit MappedMethod(const NativeAndIlOffsets& entries) {
    Payload payload;
    payload.u64(body.method_id).u64(0).u8(0).u16(static_cast<uint16_t>(entries.size()));
    for (const auto& entry : entries) payload.u32(static_cast<uint32_t>(entry.second));
    for (const auto& entry : entries) payload.u32(entry.first);
    payload.u16(0);
    maps.start_keeping();
    const EventFeed feed(events);
    feed.dispatch({.type = &feed.define({runtime_provider, 190, 0}), .payload = payload.bytes()});
  }

  MethodBody body{.size = 1000, .is_jitted = true, .method_id = 7};
  Dispatcher events;
  IlMaps maps{events};
};

// "20-24", or "none".
std::string il_range_in(const NativeAndIlOffsets& entries, uint32_t native_offset) {
  const MappedMethod method(entries);
  const std::optional<IlRange> range = method.maps.il_range(method.body, native_offset);
  return range ? std::to_string(range->first) + "-" + std::to_string(range->last) : "none";
}

// "18", "18 or 16", or "none". `stored` are the method's lines as in a trace.
std::string line_in(const std::string& stored, const NativeAndIlOffsets& entries, uint32_t native_offset,
                    AddressKind kind, std::string_view callee = "") {
  MethodLines lines;
  lines.add({.file = "Depot.cs", .lines = stored});
  const MappedMethod method(entries);
  const std::optional<StatementChoice> choice =
      CompiledStatements(lines, method.maps, method.body).find(native_offset, kind, callee);
  const auto line_at = [&](uint32_t offset) { return std::to_string(lines.at(offset).value().line.number); };
  if (!choice) return "none";
  return line_at(choice->likeliest) + (choice->rival ? " or " + line_at(*choice->rival) : "");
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

// The maps from here on are of .NET 10.
TEST_CASE("a sample on a statement's first instruction is of the one before", "[symbols][lines]") {
  // 27 for (int i = 0; i < 100000; i++) {
  // 28   at = big[(at + i) & (big.Length - 1)];
  // 29   sum += parcels[i & 1023].Id * 3 + parcels[i & 511].Id;
  const std::string lines =
      "0:26:2:1:17: 17:27:0:1:19: 19:0:1:0:96: 21:28:9:1:41: 41:29:17:1:92:get_Item,get_Id 92:27:1:1:96: "
      "96:27:1:0:104,21: 104:31:2:0::";
  const NativeAndIlOffsets map{{0, -2},   {8, 0},    {17, 17},   {19, 21}, {62, 41},
                               {167, 92}, {169, 96}, {222, 104}, {228, -3}};
  CHECK(line_in(lines, map, 62, AddressKind::interrupted) == "28");
  CHECK(line_in(lines, map, 63, AddressKind::interrupted) == "29");
  CHECK(line_in(lines, map, 167, AddressKind::interrupted) == "29");
  CHECK(line_in(lines, map, 19, AddressKind::interrupted) == "28");  // The loop jumps there.
  CHECK(line_in(lines, map, 62, AddressKind::exact) == "29");
}

TEST_CASE("a statement that the JIT has put behind an epilog is not the return's", "[symbols][lines]") {
  // 130 if (parcel.Id >= 0)
  // 131   n = (parcel.Code + n) % (parcel.Id + 3) % (parcel.Id + 2);
  // 132 i++;
  const std::string lines =
      "0:127:0:1:5: 5:0:1:0:74: 7:129:3:1:19:get_Item 19:130:3:0:28,70:get_Id 28:131:73:1:70:get_Code,get_Id "
      "70:132:1:1:74: 74:128:4:0:87,7:get_Count 87:134:1:0::";
  const NativeAndIlOffsets map{{0, -2},  {4, 0},   {11, 74}, {31, 87},  {31, -3},
                               {82, 70}, {84, 74}, {88, 7},  {109, 19}, {127, -1}};
  CHECK(line_in(lines, map, 32, AddressKind::interrupted) == "134");
  CHECK(line_in(lines, map, 62, AddressKind::interrupted) == "131");
}

TEST_CASE("inlined code that is out of order belongs to a neighbour that makes a call", "[symbols][lines]") {
  // 138 foreach (var parcel in parcels) {
  // 139   int id = index[parcel.Label];
  // 140   n += parcel.Id + id;
  const std::string lines =
      "0:137:0:1:3: 3:138:11:1:14:GetEnumerator 14:0:1:0:53: 16:138:2:1:24:get_Current "
      "24:139:5:1:41:get_Label,get_Item 41:140:4:1:53:get_Id 53:138:3:0:62,16:MoveNext 62:138:1:0:78: "
      "78:142:1:0::";
  const NativeAndIlOffsets map{{0, -2},   {25, 0},   {27, 3},   {49, -1},  {86, 41},  {96, 53}, {138, 24},
                               {175, -1}, {756, 53}, {886, 78}, {889, -3}, {904, 24}, {910, -1}};
  CHECK(line_in(lines, map, 300, AddressKind::interrupted, "get_Item") == "139");
  CHECK(line_in(lines, map, 300, AddressKind::return_address, "GetHashCode") == "139 or 140");
  CHECK(line_in(lines, map, 60, AddressKind::interrupted, "get_Item") == "139");
  CHECK(line_in(lines, map, 920, AddressKind::return_address, "ThrowKeyNotFound") == "none");
  CHECK(line_in(lines, map, 920, AddressKind::return_address, "MoveNext") == "138");
}

TEST_CASE("a call without a place belongs to the one line that makes it", "[symbols][lines][property]") {
  std::mt19937 random(1);
  constexpr uint32_t size = 20;
  for (int round = 0; round < 300; ++round) {
    const auto caller = static_cast<uint32_t>(random() % size);
    std::string lines;
    NativeAndIlOffsets map;
    for (uint32_t offset = 0; offset < size; ++offset) {
      lines += fmt::format("{}:{}:{}:{}:{},{}:{} ", offset, offset + 1, random() % 30, random() % 2,
                           offset + 1, random() % (size + 5), offset == caller ? "Run" : "Other");
      map.emplace_back(offset * 40, offset % 2 == 0 ? -1 : static_cast<int32_t>(random() % (size + 3)) - 3);
    }
    for (uint32_t offset = 0; offset < size; offset += 2) {
      const std::string line = line_in(lines, map, offset * 40 + 5, AddressKind::return_address, "Run");
      // Where its neighbours are in order, they decide.
      if (il_range_in(map, offset * 40 + 4) == "none") REQUIRE(line == std::to_string(caller + 1));
    }
  }
}

}  // namespace pvanalyze::test
