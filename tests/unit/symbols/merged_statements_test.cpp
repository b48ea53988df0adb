#include "pvanalyze/symbols/merged_statements.h"

#include <fmt/format.h>

#include <random>

#include "pvanalyze/symbols/pdb/symbol_folders.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

MethodLines stored_method(const std::string& entries) {
  MethodLines method;
  method.add({.file = "Cart.cs", .lines = entries});
  return method;
}

// "18", or "18 or 16".
std::string chosen_line(const std::string& entries, const std::set<uint32_t>& mapped,
                        const MappedInstruction& instruction) {
  const MethodLines method = stored_method(entries);
  const auto line_at = [&method](uint32_t offset) {
    return std::to_string(method.at(offset).value().line.number);
  };
  const StatementChoice choice = choose_statement(method, mapped, instruction);
  return line_at(choice.likeliest) + (choice.rival ? " or " + line_at(*choice.rival) : "");
}

}  // namespace

TEST_CASE("a statement without an offset gets the code if it has the most work", "[symbols][lines]") {
  // 35 foreach (var item in items)
  // 37   if ((item.Price + sum) % (item.Count + 3) == 1)
  // 38     sum++;
  const std::string loop =
      "0:34:0:1:3: 3:35:11:1:14:GetEnumerator 14:0:1:0:51: 16:35:2:1:24:get_Current "
      "24:37:27:0:46,51:get_Price,get_Count 46:38:1:1:51: 51:35:3:0:60,16:MoveNext 60:35:1:0:76: 76:40:1:0::";
  CHECK(chosen_line(loop, {0, 3, 46, 51, 76}, {51}) == "37");
  CHECK(chosen_line(loop, {0, 3, 46, 51, 76}, {46}) == "38");
  CHECK(chosen_line(loop, {0, 3, 46, 51, 76}, {51, true, "MoveNext"}) == "35");
  // .NET 8 puts the body's code before the loop's test.
  CHECK(chosen_line(loop, {0, 3, 46, 51, 76}, {3}) == "37 or 35");
  CHECK(chosen_line(loop, {0, 3, 46, 51, 76}, {3, true}) == "35 or 37");  // An enumerator is allocated.
  CHECK(chosen_line(loop, {0, 3, 24, 46, 51, 76}, {3}) == "35");
  CHECK(chosen_line(loop, {0, 3, 24, 46, 51, 76}, {51}) == "35");
  CHECK(chosen_line("0:1:4:0:5: 5:2:5:0:9: 9:3:1:0::", {0, 9}, {0}) == "2 or 1");
}

TEST_CASE("a value that is used once may have moved into the next statement", "[symbols][lines]") {
  CHECK(chosen_line("0:1:1:0:2: 2:2:25:1:9: 9:3:1:1:14: 14:4:1:0::", {0, 9, 14}, {9}) == "2");
  CHECK(chosen_line("0:1:1:0:2: 2:2:25:0:9: 9:3:1:1:14: 14:4:1:0::", {0, 9, 14}, {9}) == "3");
}

TEST_CASE("work that may not have been done takes no other line's time", "[symbols][lines]") {
  const std::string under_condition = "0:1:3:0:5,20: 5:2:30:0:20:Log 20:3:1:0::";
  CHECK(chosen_line(under_condition, {0, 20}, {0}) == "1");
  CHECK(chosen_line(under_condition, {0, 20}, {0, true, "Log"}) == "2");
  CHECK(chosen_line("0:1:3:0:5,20: 5:2:30:0:20: 20:3:1:0::", {0, 20}, {0}) == "1 or 2");
  const std::string under_static_flag = "0:1:11:0:5:Run 5:2:2:0:: 9:3:30:0:20:Log 20:4:1:0::";
  CHECK(chosen_line(under_static_flag, {0, 20}, {0, true, "Inner"}) == "1");
  // The statement goes on under another offset, so the code of the next cannot be here.
  CHECK(chosen_line("0:1:1:0:5: 5:2:30:0:20: 20:3:1:0::", {0, 3, 20}, {0}) == "1");
}

TEST_CASE("a call belongs to the line that makes it", "[symbols][lines]") {
  const std::string both = "0:1:10:1:8:Compute 8:2:33:0:20:get_Name,Contains 20:3:1:0::";
  CHECK(chosen_line(both, {0, 20}, {0, true, "Compute"}) == "1");
  CHECK(chosen_line(both, {0, 20}, {0, true, "Shop.IText.Contains"}) == "2");
  CHECK(chosen_line(both, {0, 20}, {0, false, "Contains"}) == "2");  // inlined
  CHECK(chosen_line(both, {0, 20}, {0, true, "IndexOf"}) == "1 or 2");
  CHECK(chosen_line(both, {0, 20}, {0}) == "1 or 2");  // Compute may be inlined
  CHECK(chosen_line("0:1:12:1:8:Split 8:2:2:0:20: 20:3:1:0::", {0, 8, 20}, {8, true, "Split"}) == "1");
  CHECK(chosen_line("0:1:12:1:8:Split 8:2:1:0:20: 20:3:1:0::", {0, 8, 20}, {8, true, "SplitCore"}) == "1");
  CHECK(chosen_line("0:1:12:1:8:Split 8:2:3:0:20: 20:3:1:0::", {0, 8, 20}, {8, true, "ChkCast"}) == "2");
  CHECK(chosen_line("0:1:40:0:8: 8:2:12:0:20:Contains 20:3:1:0::", {0, 20}, {0, true, "IndexOf"}) == "2");
  CHECK(chosen_line("0:1:2:1:8:get_Item 8:2:12:0:20:Trim 20:3:1:0::", {0, 20}, {0, true, "Find"}) ==
        "2 or 1");
}

TEST_CASE("a method's pieces come from its assembly, and are stored whole", "[symbols][lines]") {
  const std::filesystem::path file = source_root / "testdata/symbols/embedded/Lines.dll";
  const Buffer bytes = read_bytes(file);
  Module module{.name = "Lines", .pdb = il::Assembly(bytes).pdb_identity()};
  pdb::SymbolFolders folders({file.parent_path().string()});
  const pdb::PortablePdb& symbols = *std::get<const pdb::PortablePdb*>(folders.find(module));
  const auto events_of = [&](uint32_t token) {
    return MethodLines::read(symbols, token, folders.find_assembly(module)).value().as_events({}, token);
  };
  // if (amount > 0) throw new InvalidOperationException(); kept = amount;
  CHECK(events_of(0x06000005).at(0).lines ==
        "0:48:1:0:4,10: 4:49:20:0::ctor,throw 10:50:11:0:21:box 21:51:1:0::");
  // Try(() => Refuse(1)); begins by testing whether the delegate is cached.
  CHECK(events_of(0x06000001).at(0).lines.find(" 9:19:2:0:17,40: ") != std::string::npos);
  for (uint32_t token = 0x06000001; token <= 0x06000009; ++token) {
    MethodLines stored;
    for (const collector::MethodLines& event : events_of(token)) stored.add(event);
    CHECK(stored.pieces() ==
          MethodLines::read(symbols, token, folders.find_assembly(module)).value().pieces());
  }
  ++module.pdb.value().signature[0];
  CHECK(folders.find_assembly(module) == nullptr);
}

TEST_CASE("the chosen statement is the mapped one, or one that has no offset", "[symbols][lines][property]") {
  std::mt19937 random(1);
  constexpr uint32_t size = 50;
  for (int round = 0; round < 500; ++round) {
    std::string entries;
    std::set<uint32_t> mapped;
    for (uint32_t offset = 0; offset < size; ++offset) {
      entries += fmt::format("{}:{}:{}:{}:{},{}:{} ", offset, random() % 20, random() % 30, random() % 2,
                             offset + 1, random() % (uint64_t{4} * size), random() % 3 == 0 ? "Run" : "");
      if (random() % 4 == 0) mapped.insert(offset);
    }
    const MethodLines method = stored_method(entries);
    for (const uint32_t offset : mapped) {
      const StatementChoice choice = choose_statement(method, mapped, {offset, random() % 2 == 0});
      for (const uint32_t chosen : {choice.likeliest, choice.rival.value_or(offset)})
        REQUIRE((chosen == offset || (chosen < size && !mapped.contains(chosen))));
      if (choice.rival)
        REQUIRE(method.at(*choice.rival).value().line != method.at(choice.likeliest).value().line);
    }
  }
}

}  // namespace pvanalyze::test
