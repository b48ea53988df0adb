#include "pvanalyze/base/units.h"
#include "pvanalyze/profile/profile.h"
#include "pvanalyze/report/json_writer.h"
#include "pvanalyze/report/sparkline.h"
#include "pvanalyze/report/text_writer.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

std::string written(const Document& document, JsonStyle style) {
  std::string result;
  Output out([&result](std::string_view part) { result += part; });
  JsonWriter(out, style).document(document);
  out.flush();
  return result;
}

}  // namespace

TEST_CASE("JSON has no bare non-finite number and no bad text", "[render]") {
  CHECK(written({2.0, 0.1, std::nan(""), -HUGE_VAL, "a\xFF\x1b\"\u2028"}, JsonStyle::compact) ==
        "[2,0.1,\"NaN\",\"-Infinity\",\"a\uFFFD\\u001b\\\"\\u2028\"]\n");
  CHECK(written({{"a", Document::array()}, {"b", {1}}}, JsonStyle::indented) ==
        "{\n  \"a\": [],\n  \"b\": [\n    1\n  ]\n}\n");
}

TEST_CASE("JSON in a page cannot end its element", "[render]") {
  CHECK(written("</script>", JsonStyle::in_html) == "\"\\u003c/script>\"\n");
}

TEST_CASE("text for a terminal has no control characters", "[render]") {
  CHECK(printable("a\nb\t\x1b[31m\u009b\u2028 ö") == R"(a\nb\t\u001b[31m\u009b\u2028 ö)");
}

TEST_CASE("amounts are printed with their units", "[render]") {
  CHECK(grouped(1'234'567) == "1,234,567");
  CHECK(counted(1, "GC") + counted(2, "GC") == "1 GC2 GCs");
  CHECK(decimal_size(1'500'000) == "1.50 MB");
  CHECK(fixed(std::nullopt, 1, " ms") == "n/a");
  CHECK(bar(0.5, 3) == "█▌");
  CHECK(bar(1e-9, 3) == "▏");
}

TEST_CASE("steady work is one span and a real gap stays a gap", "[profile]") {
  Track track;
  for (const double end : {1.0, 2.2, 3.1, 10.0}) track.append(end, 1, PathId{});
  REQUIRE(track.spans.size() == 2);
  CHECK(track.spans[0].end == 3);
  CHECK(track.spans[1].begin == 9);
}

TEST_CASE("a sparkline runs from zero to its peak", "[render]") {
  CHECK(sparkline({0, 4, std::nullopt, 7}) == "▁▅ █");
  CHECK(sparkline({-7, 0}) == "▁█");
  CHECK(sparkline({0, 0}) == "▁▁");
}

}  // namespace pvanalyze::test
