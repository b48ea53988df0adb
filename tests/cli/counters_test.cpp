#include "support/check.h"
#include "support/files.h"
#include "support/service_trace.h"

namespace pvanalyze::test {
namespace {

Document series_named(const Document& result, const std::string& name, const std::string& tags = {}) {
  for (const Document& series : result["series"]) {
    if (series["name"] == name && (tags.empty() || series["tags"] == tags)) return series;
  }
  FAIL("there is no series " << name);
  return {};
}

}  // namespace

TEST_CASE("counters add up to what the program counted", "[counters]") {
  for (const std::string name : {"clinic-counters-net10", "clinic-counters-net8"}) {
    CAPTURE(name);
    const Document result = json_of("counters " + name);
    const Document meter = truth_of(name)["meter"];
    for (const auto& [tags, total] : meter["clinic.visits"].items())
      CHECK(series_named(result, "clinic.visits", tags)["total"] == total);
    CHECK(series_named(result, "clinic.waiting")["total"] == meter["clinic.waiting"]["change"]);
    CHECK(series_named(result, "clinic.waiting")["last"].is_null());  // Its true level is in no event.
    CHECK(series_named(result, "clinic.forms")["total"] == meter["clinic.forms"]["change"]);
    CHECK(series_named(result, "clinic.forms")["last"] == meter["clinic.forms"]["last"]);
    CHECK(series_named(result, "clinic.beds")["last"] == meter["clinic.beds"]["last"]);
    CHECK(series_named(result, "clinic.wait")["count"] == meter["clinic.wait"]["count"]);
    CHECK(series_named(result, "clinic.wait")["sum"] == meter["clinic.wait"]["sum"]);

    const Document counted = truth_of(name)["eventCounters"];
    for (const auto& [counter, figures] : counted.items()) {
      for (const auto& [key, value] : figures.items())
        CHECK(real(series_named(result, counter)[key]) == about(real(value)));
    }
  }
  CHECK(series_named(json_of("counters clinic-counters-net10"), "dotnet.thread_pool.thread.count")["kind"] ==
        "gauge");
}

TEST_CASE("counters lists intervals, and follows the window and the name", "[counters]") {
  ServiceTrace trace;
  trace.meter_counter(1000, "jobs", "", "");
  trace.meter_counter(2000, "jobs", "", "1.5E+01");
  trace.meter_counter(3000, "jobs", "", "-5");
  trace.meter_counter(3000, "other", "", "NaN");
  const Document jobs = json_of(trace.finish(), "counters --name JOB --timeline")["series"];
  CHECK(column(jobs, "total") == "10");
  CHECK(column(jobs.at(0)["intervals"], "value") == "null 15 -5");
  CHECK(column(json_of(trace.finish(), "counters --to 2s")["series"], "total") == "15");
  CHECK_THAT(run(trace.finish(), "counters --name jobs").out, has(" █▁"));
  CHECK_THAT(run(trace.finish(), "counters --name nothing").err, has("none in this window or filter"));

  trace.event({"System.Diagnostics.Metrics", 12, 0, "TimeSeriesLimitReached"}, 3000, 1, {});
  CHECK(column(json_of(trace.finish(), "counters")["warnings"], "code") == "missingSeries");
  CHECK(run(trace.finish(), "counters --strict").code == 3);
}

TEST_CASE("instruments of one name stay apart, with their own tags and their meter's", "[counters]") {
  const Document result = json_of("counters meter-tags");
  CHECK(series_named(result, "queue", "port=north")["max"] == 5);
  CHECK(series_named(result, "queue", "port=south")["min"] == 900);
  CHECK(series_named(result, "sent", "port=north")["total"] == 100);
  CHECK(series_named(result, "sent", "port=south")["total"] == 3000);
  CHECK(series_named(result, "level", "silo=2")["mean"] == 70);
  CHECK(result["warnings"].empty());
}

TEST_CASE("before .NET 9 the order of their values keeps instruments of one name apart", "[counters]") {
  ServiceTrace trace;
  for (const double ms : {1000, 2000}) {
    trace.event({"System.Diagnostics.Metrics", 2, 0, "CollectionStart", {}, 1}, ms, 1, {});
    trace.meter_counter(ms + 1, "jobs", "", "5");
    trace.meter_counter(ms + 2, "jobs", "", "900");
  }
  CHECK(column(json_of(trace.finish(), "counters")["series"], "total") == "10 1800");
}

TEST_CASE("meters that another recording stopped get a warning", "[counters]") {
  CHECK_THAT(run("counters two-recordings").err, has("warning: the meters stopped at 48"));
  CHECK(run("counters two-recordings --to 4s --strict").code == 0);
}

}  // namespace pvanalyze::test
