#include "pvanalyze/base/byte_writer.h"
#include "pvanalyze/base/calendar.h"
#include "pvanalyze/base/numbers.h"
#include "pvanalyze/base/sequence_interner.h"
#include "pvanalyze/base/text.h"
#include "support/check.h"

namespace pvanalyze::test {

TEST_CASE("a read past the end fails the reader for good", "[base]") {
  const Buffer bytes{1, 2, 3};
  ByteReader reader(bytes);
  CHECK(reader.u16() == 0x0201);
  CHECK(reader.u16() == 0);
  CHECK_FALSE(reader.ok());
  CHECK(reader.empty());
  CHECK(reader.u8() == 0);
}

TEST_CASE("a varuint is read at every length and near the end of the bytes", "[base]") {
  for (unsigned bits = 0; bits <= 64; ++bits) {
    const uint64_t value = bits == 0 ? 0 : ~uint64_t{0} >> (64 - bits);
    for (const size_t following : {0U, 1U, 8U}) {
      const Payload bytes = Payload().varuint(value).zeros(following);
      ByteReader reader(bytes.bytes());
      CHECK(reader.varuint() == value);
      CHECK(reader.remaining() == following);
    }
  }
}

TEST_CASE("the end of a text is found at any length and only at a whole unit", "[base]") {
  for (size_t length = 0; length < 20; ++length) {
    Payload text;
    for (size_t unit = 0; unit < length; ++unit) text.u16(unit % 2 == 0 ? 0x0041 : 0x8000);
    const Payload wide = Payload(text).u16(0).u64(~uint64_t{0});
    const Payload narrow = Payload().raw(std::string(length, '\x80')).u8(0).u64(~uint64_t{0});
    CHECK(ByteReader(wide.bytes()).utf16z().size() == 2 * length);
    CHECK(ByteReader(narrow.bytes()).utf8z().size() == length);
  }
}

TEST_CASE("endless numbers and text and unbacked counts fail the reader", "[base]") {
  const Buffer bytes(11, 0xFF);
  ByteReader number(bytes);
  ByteReader words(bytes);
  ByteReader count(bytes);
  CHECK(number.varuint() == 0);
  CHECK(words.utf16z().empty());
  CHECK(count.backed_count(2, 4) == 2);
  CHECK(count.backed_count(3, 4) == 0);
  CHECK_FALSE((number.ok() || words.ok() || count.ok()));
}

TEST_CASE("bad UTF-16 and UTF-8 become the replacement character", "[base]") {
  CHECK(from_utf16(Payload().u16(0xD83D).u16(0xDE00).bytes()) == "😀");
  CHECK(from_utf16(Payload().u16(0xD83D).u16('a').u16(0xDE00).bytes()) == "\uFFFDa\uFFFD");
  CHECK(from_utf8(Buffer{0xC3, 0xA9, 0xC3, 'x', 0xED, 0xA0, 0x80}) == "é\uFFFDx\uFFFD\uFFFD\uFFFD");
}

TEST_CASE("a letter outside ASCII is seen at any place in UTF-16 of any length", "[base]") {
  for (size_t length = 0; length < 27; ++length) {
    std::string plain;
    for (size_t at = 0; at < length; ++at) plain += static_cast<char>('a' + at);
    for (size_t place = 0; place <= length; ++place) {
      // The low byte of the second is that of 'A'.
      for (const std::string_view letter : {"", "é", "Ł"}) {
        const std::string written = std::string(plain).insert(place, letter);
        std::string read = "kept";
        append_utf16(read, ByteReader(ByteWriter().utf16z(written).bytes()).utf16z());
        CHECK(read == "kept" + written);
      }
    }
  }
}

TEST_CASE("sequences keep their elements across chunks and after the table is closed", "[base]") {
  SequenceInterner<uint32_t, size_t> table;
  const auto sequence = [](uint32_t number) { return std::vector<uint32_t>(number, number); };
  constexpr uint32_t count = 600;
  for (int round = 0; round < 2; ++round) {
    for (uint32_t number = 0; number < count; ++number) REQUIRE(table.intern(sequence(number)) == number);
  }
  table.close();
  for (uint32_t number = 0; number < count; ++number)
    REQUIRE(std::vector(table[number].begin(), table[number].end()) == sequence(number));
}

TEST_CASE("text is measured and cut in UTF-16 units but never within a letter", "[base]") {
  CHECK(utf16_length("aö😀") == 4);
  CHECK(first_units("aö😀", 3) == "aö");
  CHECK(last_units("😀öa", 3) == "öa");
}

TEST_CASE("case is ignored beyond ASCII", "[base]") {
  CHECK(contains_ignoring_case("Engine.Größe", "GRÖ"));
  CHECK(equals_ignoring_case("Привет", "привет"));
  CHECK_FALSE(contains_ignoring_case("Engine", "Größe"));
}

TEST_CASE("words are quoted for a shell only when they need it", "[base]") {
  CHECK(shell_quoted("dir/a.nettrace") == "dir/a.nettrace");
  CHECK(shell_quoted("it's $HOME") == R"('it'\''s $HOME')");
}

TEST_CASE("impossible dates are nothing", "[base]") {
  CHECK(WallTime::from_utc({2024, 2, 29, 12, 30, 45, 5'000'000})->iso_utc() == "2024-02-29T12:30:45.5Z");
  CHECK(WallTime::from_file_time(0)->iso_utc() == "1601-01-01T00:00:00Z");
  CHECK_FALSE(WallTime::from_utc({2023, 2, 29}).has_value());
  CHECK_FALSE(WallTime::from_file_time(INT64_MAX).has_value());
}

TEST_CASE("rounding is half to even and defined for any number", "[base]") {
  CHECK(round_to(0.125, 2) == 0.12);
  CHECK(round_to(0.375, 2) == 0.38);
  CHECK(to_integer(std::nan("")) == 0);
  CHECK(to_integer(1e300) > 0);
}

}  // namespace pvanalyze::test
