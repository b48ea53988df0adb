#include "pvanalyze/analysis/triggers/trigger_watch.h"

#include "pvanalyze/base/errors.h"
#include "pvanalyze/schema/collector/usage_events.h"
#include "pvanalyze/sources/open.h"
#include "support/check.h"
#include "support/service_trace.h"
#include "support/stored_events.h"

namespace pvanalyze::test {
namespace {

// The times at which it fires, in whole ms, if the stream then stays quiet until `until_ms`.
std::vector<int> firing_times(const RuntimeTrace& trace, std::string_view condition, double until_ms = 0) {
  std::vector<int> times;
  Dispatcher events;
  TriggerWatch watch(events, {parse_trigger(condition)},
                     [&times](const Firing& firing) { times.push_back(static_cast<int>(firing.time_ms)); });
  open_input(input::Input(std::make_shared<MemoryStorage>(trace.finish())), {})->read(events, {});
  watch.advance_to(until_ms);
  watch.advance_to(until_ms + 500);
  return times;
}

using Times = std::vector<int>;

}  // namespace

TEST_CASE("GC triggers fire on a long pause, on a blocking gen2, and once on a large heap", "[triggers]") {
  RuntimeTrace trace;
  trace.blocking_gc(1, 0, 10, 15.5);
  trace.blocking_gc(2, 1, 100, 400.5);
  trace.blocking_gc(3, 2, 500, 510.5);
  for (uint32_t number = 4; number < 8; ++number) {
    const double ms = 1000.0 * number;
    trace.suspend(ms, ms + 0.1, 1);
    trace.gc_start(ms + 0.2, 1, number, 0);
    trace.gc_end(ms + 0.3, 1, number, number == 6 ? 1000 : 3'000'000'000);
    trace.restart(ms + 0.5, 1);
  }
  trace.blocking_gc(8, 0, 9000, 9001);
  CHECK(firing_times(trace, "gc.pause>200ms") == Times{400});
  CHECK(firing_times(trace, "GEN2") == Times{510});
  CHECK(firing_times(trace, "gc.heap > 2GB") == Times{4000, 7000});
}

TEST_CASE("a slow request fires once, whether it has ended or not", "[triggers]") {
  ServiceTrace trace;
  trace.request({1, 1}, 10, 1900, "/quick");
  trace.request({1, 2}, 20, 2500.5, "/slow");
  trace.start_request({1, 3}, 3000, "/hung");
  CHECK(firing_times(trace, "request>2s", 4000) == Times{2500});
  CHECK(firing_times(trace, "request>2s", 5200) == Times{2500, 5200});
}

TEST_CASE("an exception fires by its type or its message", "[triggers]") {
  RuntimeTrace trace;
  trace.thrown(1.5, "System.IO.IOException", "disk full");
  trace.thrown(2.5, "System.TimeoutException", "pool > 100");
  CHECK(firing_times(trace, "exception") == Times{1, 2});
  CHECK(firing_times(trace, "exception=ioexception") == Times{1});
  CHECK(firing_times(trace, "exception=pool > 1") == Times{2});
}

TEST_CASE("a level fires at its third reading in a row, and again only after it has ceased", "[triggers]") {
  RuntimeTrace trace;
  uint64_t cpu_ns = 0;
  double ms = 0.5;
  for (const uint64_t percent : {0U, 90U, 90U, 10U, 90U, 90U, 90U, 90U, 10U, 90U, 90U, 90U}) {
    cpu_ns += percent * 10'000'000;
    store(trace, ms, collector::ProcessUsage{{}, cpu_ns, percent * 100'000'000});
    ms += 1000;
  }
  CHECK(firing_times(trace, "cpu>80%") == Times{6000, 11000});
  CHECK(firing_times(trace, "memory>3GB") == Times{6000, 11000});
  CHECK(firing_times(trace, "cpu<50%").empty());
}

TEST_CASE("a counter is judged by each of its series, and one that does not exist is an error",
          "[triggers]") {
  ServiceTrace trace;
  for (int second = 1; second <= 4; ++second) {
    trace.meter_counter(1000 * second + 0.5, "orders", "shop=a", second == 1 ? "5" : "500");
    trace.meter_counter(1000 * second + 0.6, "orders", "shop=b", "5");
  }
  CHECK(firing_times(trace, "counter:orders>100", 9000) == Times{4000});
  CHECK(firing_times(trace, "counter:orders<100", 9000) == Times{3000});
  CHECK_THROWS_WITH(firing_times(trace, "counter:ordres>100", 9000), has("did you mean orders?"));
  CHECK(firing_times(trace, "counter:Later/orders>100", 9000).empty());
}

TEST_CASE("an event fires by its whole name", "[triggers]") {
  RuntimeTrace trace;
  trace.event({.provider = "Shop", .id = 1, .name = "OrderFailedAgain"}, 1.5, 1, {});
  trace.event({.provider = "Shop-Two", .id = 1, .name = "OrderFailed"}, 2.5, 1, {});
  trace.event({.provider = "Shop", .id = 2, .name = "OrderFailed"}, 3.5, 1, {});
  CHECK(firing_times(trace, "event=shop/orderfailed") == Times{3});
  CHECK(parse_trigger("event=Microsoft-Windows-DotNETRuntime/ContentionStart").providers() ==
        "Microsoft-Windows-DotNETRuntime:0x4000:4");
}

}  // namespace pvanalyze::test
