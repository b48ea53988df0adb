// The lists of GCs that PerfView and .NET Insights save. All real ones are of the run in churn-net10.
#include "support/archives.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

const std::string perfview_list = "churn-perfview.gcinfo.gz";
const std::string insights_list = "churn-insights.gcinfo.gz";

// With other marks between the digits of each number.
Buffer in_culture(const Buffer& file, std::string_view group_mark, std::string_view decimal_mark) {
  const auto is_digit = [&file](size_t at) { return at < file.size() && file[at] >= '0' && file[at] <= '9'; };
  Payload changed;
  for (size_t at = 0; at < file.size(); ++at) {
    if (is_digit(at - 1) && is_digit(at + 1) && (file[at] == ',' || file[at] == '.')) {
      changed.raw(file[at] == ',' ? group_mark : decimal_mark);
    } else {
      changed.u8(file[at]);
    }
  }
  return changed.bytes();
}

}  // namespace

TEST_CASE("a gcinfo has the GCs of the trace that it was made from", "[gcinfo]") {
  const Document traced = json_of("gcstats churn-net10 --timeline --details");
  const Document listed =
      json_of("gcstats " + GENERATE(perfview_list, insights_list) + " --timeline --details");
  REQUIRE(listed.size() >= 14);
  for (const Document& gc : listed) {
    const Document& same = traced.at(gc["gcNumber"].get<size_t>() - 1);
    for (const char* const key : {"generation", "type", "reason", "startTimeMs", "heapSizeBeforeMB",
                                  "heapSizeAfterMB", "promotedMB", "generations"})
      CHECK(gc[key] == same[key]);
  }
}

TEST_CASE("PerfView's totals are kept", "[gcinfo]") {
  const Document stats = json_of("gcstats " + perfview_list).at(0);
  CHECK(stats["processId"] == 3041);
  CHECK(real(stats["totalPauseTimeMSec"]) == about(291.98, 0.01));
  CHECK(real(stats["totalAllocatedMB"]) == about(87.104, 0.01));
  CHECK(stats["totalGcCpuMSec"].is_null());
  CHECK(run("diff churn-net10 " + perfview_list + " --fail-if gc.count>+0").code == 0);
}

TEST_CASE("what Insights leaves out or mistakes for a pause is told", "[gcinfo]") {
  const Result result = run("gcstats " + insights_list + " --timeline --format json");
  CHECK_THAT(result.err, has("warning: the file is missing 2 GCs"));
  CHECK(row_with(result.json(), "type", "BackgroundGC")["pauseDurationMs"].is_null());
  CHECK(json_of("alloc " + insights_list)["totalBytes"] == json_of("alloc churn-net10")["totalBytes"]);
}

TEST_CASE("the JSON of Insights' parser has no types of GC", "[gcinfo]") {
  const Buffer file = read_bytes(source_root / "tests/fuzz/seeds/gcinfo/insights-parser");
  const Document gcs = json_of(file, "gcstats --timeline");
  CHECK(column(gcs, "type") == "Unknown Unknown Unknown");
  CHECK(column(gcs, "pauseDurationMs") == "1.5 1.5 null");
  CHECK(column(gcs, "heapSizeBeforeMB") == "5 5 5");
  CHECK(json_of(file, "gcstats --from 12")[0]["totalAllocatedMB"] == 2);
}

TEST_CASE("a gcinfo reads the same in any culture, encoding and wrapping", "[gcinfo]") {
  const bool is_xml = GENERATE(true, false);
  const Buffer file =
      read_bytes(source_root / "tests/fuzz/seeds/gcinfo" / (is_xml ? "perfview" : "insights"));
  const std::string line = "gcstats --timeline --details --format json";
  const std::string expected = run(file, line).out;
  REQUIRE_THAT(expected, has("\"startTimeMs\": 261.132"));
  for (const Buffer& variant :
       {in_culture(file, ".", ","), in_culture(file, "\u202F", ","), in_culture(file, "'", "."),
        Payload().raw("\xEF\xBB\xBF").raw(file).bytes(), Payload().u16(0xFEFF).text(as_chars(file)).bytes(),
        Payload().raw("Defaulted container\n").raw(file).bytes(), zip_of({{"a.gcInfo", file}})})
    CHECK(run(variant, line).out == expected);
}

TEST_CASE("a GC with a size that is no number is skipped, and not read as 0", "[gcinfo]") {
  std::string content = read_text(source_root / "tests/fuzz/seeds/gcinfo/insights-parser");
  content.replace(content.find("4000000"), 7, GENERATE("null", "\"n/a\"", "-5"));
  const Result result = run(Payload().raw(content).bytes(), "gcstats --timeline --format json");
  CHECK(column(result.json(), "gcNumber") == "2 3");
  CHECK_THAT(result.err, has("warning: skipped 1"));
}

TEST_CASE("a cut gcinfo gives its whole GCs, with a warning", "[gcinfo]") {
  const Buffer whole = real_trace(GENERATE(perfview_list, insights_list));
  const Document all = json_of(whole, "gcstats --timeline");
  const Result cut = run(Buffer(whole.begin(), whole.begin() + static_cast<ptrdiff_t>(whole.size() / 5)),
                         "gcstats --timeline --strict --format json");
  CHECK(cut.code == 3);
  CHECK_THAT(cut.err, has("truncated"));
  const Document gcs = cut.json();
  REQUIRE(gcs.size() >= 2);
  CHECK(gcs.back()["heapSizeBeforeMB"] == all[gcs.size() - 1]["heapSizeBeforeMB"]);
  CHECK_THAT(run(Buffer(whole.begin(), whole.begin() + 100), "gcstats").err,
             has("before its first whole GC"));
}

}  // namespace pvanalyze::test
