#include "support/check.h"

namespace pvanalyze::test {

using clr::GcType;

TEST_CASE("a pause ends when the restart begins", "[gc]") {
  RuntimeTrace trace;
  trace.suspend(10, 11, 1);
  trace.gc_start(12, 1, 1, 1);
  trace.gc_end(15, 1, 1);
  trace.begin_restart(16, 1);
  trace.restart(25, 1);
  CHECK(column(json_of(trace.finish(), "gcstats --timeline"), "pauseDurationMs") == "6");
}

TEST_CASE("without the restart's begin, a pause runs from the suspension's begin to the restart's end",
          "[gc]") {
  RuntimeTrace trace;
  trace.suspend(10, 11, 1);
  trace.gc_start(12, 1, 1, 1);
  trace.gc_end(15, 1, 1, 2'000'000);
  trace.restart(16, 1);
  trace.suspend(30, 31, 2, 0);  // the sampler's
  trace.restart(32, 2);
  const Document gc = json_of(trace.finish(), "gcstats --timeline").at(0);
  CHECK(gc["startTimeMs"] == 12);
  CHECK(gc["pauseDurationMs"] == 6);
  CHECK(gc["heapSizeAfterMB"] == 2);
  CHECK(json_of(trace.finish(), "gcstats")[0]["pauseTimePercent"] == 100.0 * 6 / 32);
}

TEST_CASE("a foreground GC that waits for a background suspension is not lost", "[gc]") {
  RuntimeTrace trace;
  trace.suspend(10, 11, 1);
  trace.gc_start(11, 1, 1, 2, GcType::background);
  trace.restart(12, 1);
  trace.suspend(20, 21, 9, 6);  // The background thread stops the program again,
  trace.suspend(22, 25, 1);     // and thread 1 has to wait for that to end.
  trace.restart(24, 9);
  trace.gc_start(25, 1, 2, 0, GcType::foreground);
  trace.gc_end(29, 1, 2, 1'000'000);
  trace.restart(30, 1);
  trace.gc_end(40, 9, 1, 5'000'000);
  const Document gcs = json_of(trace.finish(), "gcstats --timeline");
  CHECK(column(gcs, "type") == "BackgroundGC ForegroundGC");
  CHECK(column(gcs, "pauseDurationMs") == "6 6");
  CHECK(column(gcs, "heapSizeAfterMB") == "5 1");
}

TEST_CASE("a GC announced as background that runs blocking is blocking", "[gc]") {
  RuntimeTrace trace;
  trace.suspend(10, 10, 1);
  trace.gc_start(10, 1, 1, 2, GcType::background);
  trace.gc_history(30, false, 1, 0);
  trace.gc_end(35, 1, 1);
  trace.restart(36, 1);
  const Document gc = json_of(trace.finish(), "gcstats --timeline").at(0);
  CHECK(gc["type"] == "NonConcurrentGC");
  CHECK(gc["pauseDurationMs"] == 26);
}

TEST_CASE("a trace may start and end inside a GC", "[gc]") {
  RuntimeTrace trace;
  trace.gc_start(1, 1, 6, 0);
  trace.gc_end(2, 1, 6);
  trace.restart(3, 1);
  trace.blocking_gc(7, 0, 10, 12);
  trace.suspend(20, 21, 1);
  trace.gc_start(21, 1, 8, 2);
  const Document gcs = json_of(trace.finish(), "gcstats --timeline");
  CHECK(column(gcs, "gcNumber") == "7 8");
  CHECK(column(gcs, "heapSizeAfterMB") == "0 null");
  CHECK(json_of(trace.finish(), "gcstats")[0]["totalAllocatedMB"].is_null());
}

TEST_CASE("histories are summed over the heaps of each GC", "[gc]") {
  RuntimeTrace trace;
  trace.blocking_gc(1, 0, 10, 12);
  trace.gc_history(11, false, 1, 4'000'000);
  trace.blocking_gc(2, 0, 20, 22);
  trace.gc_history(21, false, 3, 2'000'000);
  const Result result = run(trace.finish(), "gcstats");
  CHECK_THAT(result.out, has("Total Allocated:     10.00 MB"));
  CHECK_THAT(result.out, has("Max Heap Size:       6.00 MB"));
  CHECK_THAT(result.out, has("Heap Count:          1 - 3"));
  CHECK_THAT(result.err, has("note: the allocated total is an estimate"));
  CHECK(run(trace.finish(), "gcstats --strict").code == 0);
}

TEST_CASE("pause percentiles are by nearest rank", "[gc]") {
  RuntimeTrace trace;
  for (uint32_t number = 1; number <= 100; ++number)
    trace.blocking_gc(number, 0, 200.0 * number, 201.0 * number);
  CHECK(json_of(trace.finish(), "gcstats --details")[0]["pauses"].dump() ==
        R"({"totalMs":5050,"p50Ms":50,"p90Ms":90,"p99Ms":99,"maxMs":100})");
}

TEST_CASE("a DATAS sample's cost counts the pause once and shares lock waits among the heaps", "[datas]") {
  RuntimeTrace trace;
  trace.blocking_gc(1, 0, 10, 12);
  trace.gc_history(11, false, 4, 0);
  trace.dynamic_event(12, "HeapCountSample", Payload().u16(1).u64(1).u64(10'000).u64(1'000).u64(2'000));
  CHECK(json_of(trace.finish(), "datas")[0]["sampleEvents"][0]["throughputCostPercent"] == 15);
}

}  // namespace pvanalyze::test
