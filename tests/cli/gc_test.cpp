// Expected values are the runtime's own counters, the workload's source, or the original's output.
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {

TEST_CASE("GC counts and pauses agree with the runtime's counters", "[gcstats]") {
  const std::string name =
      GENERATE("gc-net10", "gc-server-net8", "datas-net8", "datas-net10", "alloc-tick-net10");
  CAPTURE(name);
  const Document truth = truth_of(name);
  const Document stats = json_of("gcstats " + name).at(0);
  CHECK(stats["totalGCs"] == truth["totalGCs"]);
  CHECK(stats["gen2Count"] == truth["gen2"]);
  CHECK(real(stats["gen1Count"]) + real(stats["gen2Count"]) == real(truth["gen1OrHigher"]));
  CHECK(real(stats["totalPauseTimeMSec"]) == within_percent(real(truth["pauseMs"]), 5));
  CHECK(real(stats["totalAllocatedMB"]) == within_percent(real(truth["allocatedBytes"]) / 1e6, 3.5));
  CHECK(stats["totalGcCpuMSec"].is_null());
}

TEST_CASE("gcstats keeps the original's keys in their order", "[gcstats]") {
  CHECK(keys_of(json_of("gcstats gc-net10")[0]) ==
        "processId processName totalGCs totalAllocatedMB totalGcCpuMSec totalPauseTimeMSec maxHeapSizeMB "
        "pauseTimePercent gen0Count gen1Count gen2Count heapCount minHeapCount");
  CHECK(keys_of(json_of("gcstats gc-net10 --timeline")[0]) ==
        "processId processName gcNumber generation type reason startTimeMs pauseDurationMs heapSizeBeforeMB "
        "heapSizeAfterMB promotedMB");
}

TEST_CASE("a window reaches every total", "[gcstats]") {
  const Document stats = json_of("gcstats gc-net10 --from 200 --to 300").at(0);
  CHECK(stats["totalGCs"] == 19);
  CHECK(real(stats["totalAllocatedMB"]) == about(148.1, 0.05));
  CHECK(real(stats["maxHeapSizeMB"]) == about(31.8, 0.05));
  CHECK(real(stats["pauseTimePercent"]) == about(46.2, 0.05));
}

TEST_CASE("server GCs under DATAS keep their histories and heap counts", "[gcstats]") {
  CHECK(json_of("gcstats datas-net10")[0]["heapCount"] == 2);
  CHECK(json_of("gcstats datas-net10 --timeline")[71]["heapSizeBeforeMB"] == 180.31);
  CHECK(json_of("gcstats datas-net10 --details")[0]["heaps"].size() == 2);
  CHECK(real(json_of("gcstats waits-net10 --timeline")[3]["pauseDurationMs"]) == about(26.19, 0.01));
}

TEST_CASE("the last gen2 of the gc workload is induced", "[gcstats]") {
  const Document details = json_of("gcstats gc-net10 --details").at(0);
  CHECK(details["gen2Causes"].front()["cause"] == "budget");
  CHECK(details["gen2Causes"].back()["cause"] == "induced");
  CHECK(details["collections"][2]["count"] == truth_of("gc-net10")["gen2"]);
  CHECK(column(details["generations"], "name") == "gen0 gen1 gen2 LOH POH");
  CHECK_THAT(run("gcstats gc-net10 --details").out, has("blocking    induced: the program asked for it"));
}

TEST_CASE("many gen2s are counted by cause and only the longest listed", "[gcstats]") {
  const auto line_count = [](const std::string& out) { return std::count(out.begin(), out.end(), '\n'); };
  const std::string brief = run("gcstats datas-net10 --details").out;
  const int gen2s = truth_of("datas-net10")["gen2"].get<int>();
  CHECK_THAT(brief, has("The 20 longest of " + std::to_string(gen2s) + " gen2 GCs") && has("Gen2s  Why"));
  CHECK(line_count(run("gcstats datas-net10 --details --wide").out) == line_count(brief) - 21 + gen2s);
}

TEST_CASE("DATAS events of .NET 8 are read with what they lack as null", "[datas]") {
  const Document datas = json_of("datas datas-net8").at(0);
  CHECK(datas["tuningEvents"].size() == 164);
  CHECK(datas["sampleEvents"].size() == 290);
  CHECK(datas["tuningEvents"][0]["changeDecision"].is_null());
}

TEST_CASE("DATAS decisions come in words and with usable times", "[datas]") {
  CHECK(real(json_of("datas datas-net10")[0]["sampleEvents"][0]["throughputCostPercent"]) ==
        about(11.18, 0.01));
  const Document changes = json_of("datas datas-net10 --changes-only")[0]["tuningEvents"];
  REQUIRE(column(changes, "newHeapCount") == "1 2");
  CHECK(changes[1]["adjMetricText"] == "the heap count");
  const Document later = json_of("datas datas-net10 --from " + changes[1]["timeMs"].dump());
  CHECK(later[0]["tuningEvents"][0] == changes[1]);
  CHECK_THAT(run("datas datas-net10 --changes-only").out, has("go ahead: changed the heap count"));
}

TEST_CASE("allocated bytes are within one percent of the runtime's counter", "[alloc]") {
  const std::string name = GENERATE("alloc-tick-net6", "alloc-tick-net8", "alloc-tick-net10",
                                    "alloc-sampled-net10", "alloc-net10");
  const double truth = real(truth_of(name)["allocatedBytes"]);
  CHECK(real(json_of("alloc " + name)["totalBytes"]) == within_percent(truth, 1));
  CHECK(real(json_of("gcstats " + name)[0]["totalAllocatedMB"]) == within_percent(truth / 1e6, 1));
  double in_lane = 0;
  const Document timeline = json_of("timeline --lanes alloc " + name);
  for (const Document& bucket : timeline["lanes"]["alloc"]) in_lane += real(bucket["totalBytes"]);
  CHECK(in_lane == within_percent(truth, 1));
}

TEST_CASE("object counts are estimates of the workload's", "[alloc]") {
  const Document orders = row_with(json_of("alloc alloc-tick-net10")["allocations"], "name", "Orders.Order");
  const Document exact = row_with(json_of("alloc pinned-net10")["allocations"], "name", "System.Int16[]");
  CHECK(real(exact["pinnedBytes"]) == within_percent(2000 * 20'024, 1));
  CHECK(real(exact["pinnedCount"]) == within_percent(2000, 1));
  CHECK(orders["averageBytes"] == 40);
  CHECK(real(orders["count"]) == within_percent(900'000, 2));
}

TEST_CASE("Churn is the allocation site", "[alloc]") {
  const std::string name = GENERATE("alloc-tick-net10", "alloc-sampled-net10");
  const Document sites = json_of("cpustacks --stack-source alloc " + name);
  CHECK(sites["unit"] == "bytes");
  CHECK_THAT(text(sites["items"][0]["name"]), has("Shop.Program.Churn"));
  CHECK(json_of("cpustacks --stack-source alloc --type Double[] " + name)["items"][0]["exclusivePercent"] ==
        100);
  CHECK_THAT(text(json_of("alloc --stacks " + name)["allocations"][0]["stacks"][0]["frames"][0]),
             has("Churn"));
}

}  // namespace pvanalyze::test
