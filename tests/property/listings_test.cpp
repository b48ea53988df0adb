// Assemblies and the JIT's output, whole, cut and changed at random.
#include "support/listings.h"

#include <fmt/ranges.h>

#include <random>

#include "pvanalyze/base/byte_writer.h"
#include "pvanalyze/listings/jit/jit_output.h"
#include "pvanalyze/symbols/il/method_body.h"
#include "pvanalyze/symbols/metadata/compressed.h"
#include "support/check.h"

namespace pvanalyze::test {

TEST_CASE("any sequence of instructions reads back as it was written", "[listings][property]") {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    ByteWriter code;
    std::vector<std::pair<size_t, std::string_view>> written;
    while (written.size() < 30) {
      const il::Opcode* const opcode =
          il::find_opcode(static_cast<uint16_t>(random() % 256 + (random() % 4 == 0 ? 0xFE00 : 0)));
      if (opcode == nullptr) continue;
      written.emplace_back(code.size(), opcode->name);
      if (opcode->code > 0xFF) code.u8(0xFE);
      code.u8(static_cast<uint8_t>(opcode->code));
      size_t random_bytes = il::size_of(opcode->operand);
      if (opcode->operand == il::Operand::branches) {
        random_bytes = 4 * (random() % 5);
        code.u32(static_cast<uint32_t>(random_bytes / 4));
      }
      for (size_t index = 0; index < random_bytes; ++index) code.u8(static_cast<uint8_t>(random()));
    }
    ByteWriter stored;
    stored.u16(0x3003).u16(8).u32(static_cast<uint32_t>(code.size())).u32(0).raw(code.bytes());
    const il::Body body = il::read_body(stored.bytes());
    std::vector<std::pair<size_t, std::string_view>> read;
    for (const il::Instruction& instruction : body.instructions)
      read.emplace_back(instruction.offset, instruction.opcode->name);
    REQUIRE((body.damage.empty() && read == written));
    REQUIRE(!il::read_body(stored.bytes().first(random() % stored.size())).damage.empty());
  }
}

TEST_CASE("compressed integers have the values that ECMA-335 gives as examples", "[listings]") {
  const Buffer stored{0x03, 0x80, 0x80, 0xBF, 0xFF, 0xC0, 0x00, 0x40,
                      0x00, 0x7B, 0x80, 0x01, 0xC0, 0x00, 0x00, 0x01};
  ByteReader reader(stored);
  for (const uint32_t value : {0x03U, 0x80U, 0x3FFFU, 0x4000U})
    CHECK(metadata::read_unsigned(reader) == value);
  for (const int32_t value : {-3, -8192, -268'435'456}) CHECK(metadata::read_signed(reader) == value);
}

TEST_CASE("a changed or cut assembly gives a listing or a refusal", "[listings][property]") {
  const Buffer assembly = read_bytes(listings_folder() / "Listed.dll");
  const Buffer symbols = read_bytes(listings_folder() / "Listed.pdb");
  const Scratch folder;
  std::mt19937 random(2);
  const auto changed = [&random](Buffer file) {
    for (int count = 0; count < 20; ++count) file[random() % file.size()] = static_cast<uint8_t>(random());
    if (random() % 10 == 0) file.resize(random() % file.size());
    return file;
  };
  int warned = 0;
  for (int round = 0; round < 120; ++round) {
    folder.put("Listed.dll", round % 4 == 0 ? assembly : changed(assembly));
    folder.put("Listed.pdb", changed(symbols));
    const std::string line =
        fmt::format("il {} {} --format {}", folder.quoted("Listed.dll"), round % 5 == 0 ? "" : "--method *",
                    round % 3 == 0 ? "json" : "text");
    const Result result = run(line);
    CAPTURE(round, result.err);
    REQUIRE(keeps_the_contract(line, result));
    warned += result.err.find("warning: ") != std::string::npos ? 1 : 0;
  }
  CHECK(warned > 20);
}

TEST_CASE("however two threads mix their listings, a whole one is as it was written",
          "[listings][property]") {
  const auto pieces_of = [](const std::string& name) {
    return std::vector<std::string>{"; Assembly listing for method C:" + name + "() (Tier1)\n",
                                    "G_M000_IG01:\n",
                                    "       call     ",
                                    "[C:" + name + "()]",
                                    "\n",
                                    "; Total bytes of code 7",
                                    "\n\n"};
  };
  std::mt19937 random(3);
  std::array<int, 2> seen{};
  for (int round = 0; round < 500; ++round) {
    std::array threads{pieces_of("A"), pieces_of("B")};
    jit::OutputReader reader;
    jit::Listings listings;
    for (size_t turn = 0; !threads[0].empty() || !threads[1].empty();) {
      if (threads[turn].empty() || random() % 6 == 0) turn = threads[1 - turn].empty() ? turn : 1 - turn;
      for (jit::Listing& listing : reader.read(threads[turn].front())) listings.push_back(std::move(listing));
      threads[turn].erase(threads[turn].begin());
    }
    REQUIRE((listings.size() == 2 && reader.finish().empty()));
    for (jit::Listing& listing : listings) {
      const bool is_whole = listing.state == jit::Listing::State::whole;
      ++seen[is_whole ? 1 : 0];
      std::erase(listing.lines, "");
      if (is_whole)
        REQUIRE(fmt::format("{}", fmt::join(listing.lines, "|")) ==
                "G_M000_IG01:|       call     [" + listing.name + "]");
    }
  }
  CHECK((seen[0] > 100 && seen[1] > 100));
}

TEST_CASE("the marked lines of a difference give back both sides", "[listings][property]") {
  std::mt19937 random(4);
  for (int round = 0; round < 300; ++round) {
    std::array<TextLines, 2> sides;
    for (TextLines& side : sides) {
      for (size_t count = random() % 12; count > 0; --count) side.push_back(std::to_string(random() % 4));
    }
    std::array<TextLines, 2> rebuilt;
    for (const std::string& line : marked_differences(sides[0], sides[1], jit::without_addresses)) {
      if (line[0] != '+') rebuilt[0].push_back(line.substr(2));
      if (line[0] != '-') rebuilt[1].push_back(line.substr(2));
    }
    REQUIRE(rebuilt == sides);
  }
}

}  // namespace pvanalyze::test
