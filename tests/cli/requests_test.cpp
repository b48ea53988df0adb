#include <fmt/format.h>

#include "pvanalyze/schema/collector/sampler_events.h"
#include "support/check.h"
#include "support/files.h"
#include "support/service_trace.h"
#include "support/stored_events.h"

namespace pvanalyze::test {
namespace {

double sum_of_parts(const Document& row) {
  double sum = 0;
  for (const Document& part : row.at("parts")) sum += part.is_null() ? 0 : real(part);
  return sum;
}

std::string service_findings(const ServiceTrace& trace) {
  return column(json_of(trace.finish(), "summary")["findings"], "code");
}

}  // namespace

TEST_CASE("a real service's endpoints are as its own middleware measured them", "[requests]") {
  const Document truth = truth_of("clinic-requests-net10");
  const Document result = json_of("requests clinic-requests-net10");
  CHECK(result["totalRequests"] == 175);
  CHECK(result["beganBeforeTrace"] == 1);
  CHECK(column(result["unfinished"], "path") == text(truth["neverEnded"]));
  REQUIRE(result["endpoints"].size() == truth["endpoints"].size() - 1);
  for (const Document& row : result["endpoints"]) {
    CAPTURE(row["name"]);
    const Document& measured = truth["endpoints"].at(text(row["name"]));
    CHECK(row["count"] == measured["count"]);
    CHECK(row["statuses"] == measured["statuses"]);
    CHECK(real(row["p50Ms"]) == about(real(measured["p50Ms"]), 2));
    CHECK(sum_of_parts(row) == about(real(row["totalMs"]), 0.01));
  }
  const auto part = [&result](const char* name, const char* key) {
    return real(row_with(result["endpoints"], "name", name)["parts"][key]);
  };
  const auto measured = [&truth](const char* name, const char* key) {
    return real(truth["endpoints"][name]["total"].at(key));
  };
  CHECK(part("/risk", "runningMs") == within_percent(measured("GET /risk/{id}", "computeMs"), 5));
  CHECK(part("/scans", "gcPauseMs") == within_percent(measured("POST /scans/{id}", "gcPauseMs"), 10));
  CHECK(part("/cabinet", "lockWaitMs") == within_percent(2555, 1));
  CHECK(part("/cabinet", "blockedMs") == within_percent(822, 5));
  CHECK(real(row_with(result["endpoints"], "name", "/scans")["allocatedBytes"]) ==
        within_percent(real(truth["allocated"]["bytes"]), 1));
  CHECK(result["outgoing"].at(0)["statuses"] == truth["outgoing"]["statuses"]);
  CHECK(column(result["outgoing"].at(0)["callers"], "name") == "GET /referrals/{id}");
  CHECK(column(result["activities"], "count") == "80");
}

TEST_CASE("a request has nothing of those that ended long before it", "[requests]") {
  ServiceTrace trace;
  constexpr uint32_t each = 100;
  for (uint32_t number = 1; number <= each; ++number) {
    const double ms = 10.0 * number;
    trace.request({1, number}, ms, ms + 8, "/orders/7", 500, "[order, 7]");
    trace.call({1, number, 1}, ms + 1, ms + 5, "/stock", 200);
  }
  for (uint32_t number = each + 1; number <= 2 * each; ++number)
    trace.request({1, number}, 10.0 * number, 10.0 * number + 2, "/health/7");
  const Document result = json_of(trace.finish(), "requests");
  CHECK(column(result["endpoints"], "name") == "GET /orders/{order} GET /health/{id}");
  const Document& later = result["endpoints"].at(1);
  CHECK(later["count"] == each);
  CHECK(later["failed"].is_null());
  CHECK(real(later["parts"]["outgoingMs"]) == 0);
  CHECK(sum_of_parts(later) == about(2.0 * each, 0.01));
  CHECK(column(result["outgoing"].at(0)["callers"], "name") == "GET /orders/{order}");
}

TEST_CASE("each instant of a request goes to the first part that fits", "[requests]") {
  ServiceTrace trace;
  const Stack work{trace.method("App.Job", "Work")};
  const Stack sleep{trace.method("System.Threading.Thread", "Sleep"), work.front()};
  trace.samples(0, 21, 1, work, true);
  trace.samples(21, 120, 1, sleep);
  trace.visit({1, 1}, 10, 40, 1);
  trace.request({1, 1}, 10, 110, "/a", 200);
  trace.begin_wait(33, 1, 7, 2, work);
  trace.end_wait(38, 1);
  trace.call({1, 1, 1}, 35, 60, "/x", 200);  // The two calls overlap.
  trace.call({1, 1, 2}, 50, 70, "/x", 200);
  trace.query({1, 1, 3}, 65, 85);
  trace.suspend(80, 80, 1);
  trace.begin_restart(88, 1);
  trace.restart(89, 1);
  trace.suspend(90, 90, 5, 0);  // by the sampler
  trace.restart(95, 5);
  const Document parts = json_of(trace.finish(), "requests")["slowest"].at(0)["parts"];
  CHECK(parts.dump() == R"({"runningMs":10,"blockedMs":15,"lockWaitMs":5,"gcPauseMs":8,"outgoingMs":30,)"
                        R"("childActivityMs":10,"awaitingMs":22,"unknownMs":0})");
}

TEST_CASE("a request runs for the intervals of the kernel's samples, also of those in the kernel",
          "[requests]") {
  ServiceTrace trace;
  const Stack work{trace.method("App.Job", "Work")};
  trace.visit({1, 1}, 10, 110, 1);
  trace.request({1, 1}, 10, 110, "/a", 200);
  for (int at = 0; at < 50; ++at)
    store(trace, 20 + at,
          collector::KernelSample{
              .interval_us = 800, .place = collector::SamplePlace::kernel, .covers_system_time = 1},
          1, work);
  const Document parts = json_of(trace.finish(), "requests")["slowest"].at(0)["parts"];
  CHECK(real(parts["runningMs"]) == about(40, 0.01));
  CHECK(real(parts["blockedMs"]) == about(60, 0.01));
}

TEST_CASE("the events of await stand in for SetActivityId", "[requests]") {
  ServiceTrace trace;
  const std::string tasks = "System.Threading.Tasks.TplEventSource";
  trace.samples(0, 50, 2, {trace.method("App.Job", "Work")}, true);
  trace.request({1, 1}, 10, 40, "/a", 200);
  trace.event({tasks, 10, 3}, 11, 1, Payload().u32(1).u32(0).u32(77).u32(2).u32(0));
  trace.within({});
  trace.event({tasks, 11, 0}, 20, 2, Payload().u32(1).u32(0).u32(77));
  trace.event({tasks, 13, 0}, 35, 2, Payload().u32(77));
  const Result result = run(trace.finish(), "requests --format json");
  CHECK(result.json()["endpoints"].at(0)["parts"]["runningMs"] == 15);
  CHECK_THAT(result.err, has("only across awaits"));
}

TEST_CASE("requests says what the trace cannot tell", "[requests]") {
  const Result ids = run("requests clinic-requests-ids-net10 --format json");
  const Document risk = row_with(ids.json()["endpoints"], "name", "GET /risk/{id}");
  CHECK(risk["statuses"].is_null());
  CHECK(risk["failed"].is_null());
  CHECK(risk["parts"]["runningMs"].is_null());
  CHECK(risk["parts"]["unknownMs"] == risk["totalMs"]);
  CHECK(row_with(ids.json()["endpoints"], "name", "/bills")["failed"] == 8);
  CHECK_THAT(ids.err, has("no statuses") && has("which thread") && has("--profile requests"));

  const Document bare = json_of("requests clinic-requests-bare-net10");
  CHECK(bare["totalRequests"] == 175);
  const double median_ms =
      real(truth_of("clinic-requests-bare-net10")["endpoints"]["GET /risk/{id}"]["p50Ms"]);
  CHECK(real(row_with(bare["endpoints"], "name", "/risk")["p50Ms"]) == about(median_ms, 0.5));
  CHECK(row_with(bare["endpoints"], "name", "/risk")["parts"].is_null());
  CHECK(bare["outgoing"].at(0)["count"] == 16);
  CHECK(bare["outgoing"].at(0)["p50Ms"].is_null());

  ServiceTrace host_only;
  host_only.request({}, 1, 5, "/a/1");
  host_only.request({}, 6, 9, "/a/2");
  const Result counts = run(host_only.finish(), "requests --format json");
  CHECK(column(counts.json()["endpoints"], "count") == "2");
  CHECK(counts.json()["p50Ms"].is_null());
  CHECK_THAT(counts.err, has("cannot be paired"));
  CHECK_THAT(run("requests gc-net10").err, has("hint: no requests found"));
}

TEST_CASE("the host and Kestrel tell of the same requests", "[requests]") {
  for (const bool with_ids : {true, false}) {
    const ActivityNumbers outer = with_ids ? ActivityNumbers{1, 1} : ActivityNumbers{};
    const ActivityNumbers inner = with_ids ? ActivityNumbers{1, 1, 1} : ActivityNumbers{};
    ServiceTrace trace;
    trace.start_request(outer, 1, "/drugs/aspirin");
    trace.kestrel(inner, 1, true, "c:1", "/drugs/aspirin");
    trace.kestrel(inner, 8, false, "c:1", "/drugs/aspirin");
    trace.outcome(outer, 8, "/drugs/aspirin", 204, "[drug, aspirin]");
    trace.stop_request(outer, 8);
    const Document rows = json_of(trace.finish(), "requests")["endpoints"];
    CHECK(column(rows, "name") + column(rows, "statuses") + column(rows, "totalMs") ==
          R"(GET /drugs/{drug}{"204":1}7)");
  }
}

TEST_CASE("a failure that lost its route values joins its endpoint", "[requests]") {
  ServiceTrace trace;
  trace.request({1, 1}, 1, 2, "/stock/x1", 500);
  trace.within({1, 1});
  trace.thrown(1.5, "App.Failure", "");
  trace.request({1, 2}, 3, 4, "/stock/bolt", 200, "[sku, bolt]");
  trace.request({1, 3}, 5, 6, "/stock/all", 200);
  const Document rows = json_of(trace.finish(), "requests")["endpoints"];
  CHECK(column(rows, "name") == "GET /stock/{sku} GET /stock/all");
  CHECK(column(rows, "failed") == "1 0");
  CHECK(json_of(trace.finish(), "exceptions --activity 'GET /stock/{sku}'")["summary"]["App.Failure"] == 1);
}

TEST_CASE("a request belongs to the window in which it began", "[requests]") {
  ServiceTrace trace;
  trace.request({1, 1}, 1, 50, "/early", 200);
  trace.request({1, 2}, 20, 90, "/inside", 200);
  trace.start_request({1, 3}, 25, "/hung");
  trace.call({1, 3, 1}, 26, 0, "/never", std::nullopt);
  const Document result = json_of(trace.finish(), "requests --from 10 --to 30");
  CHECK(column(result["endpoints"], "maxMs") == "70");
  CHECK(column(result["unfinished"], "ageMs") == "65");
  CHECK(column(result["unfinished"].at(0)["children"], "name") == "lab/never");
  CHECK(json_of(trace.finish(), "requests --endpoint EARLY")["totalRequests"] == 1);
}

TEST_CASE("the rows are bounded even if every path is different", "[requests]") {
  const Result result = run(trace_of_many_requests(3000), "requests --top 0 --format json");
  CHECK(result.json()["totalRequests"] == 3000);
  CHECK(result.json()["endpoints"].size() == 1001);
  CHECK(result.json()["endpoints"].at(0)["count"] == 2000);
  CHECK_THAT(result.err, has("too many different names"));

  ServiceTrace scanned;
  for (uint32_t n = 1; n <= 1100; ++n) scanned.request({1, n}, n, n, fmt::format("/probe{}.php", n), 404);
  scanned.request({1, 2000}, 2000, 2001, "/real", 200);
  const Document rows = json_of(scanned.finish(), "requests --top 0")["endpoints"];
  CHECK(rows.size() == 102);
  CHECK(rows.at(0)["name"] == "GET /real");
}

TEST_CASE("paths stay text, and lose their query", "[requests]") {
  const Buffer trace = trace_of_a_service();
  CHECK_THAT(run(trace, "requests").out, has("lab/results/{id}") && !has("key=") && has("\\u001b[2J"));
  CHECK_THAT(run(trace, "summary --format html").out, has("/orders/{id}") && !has("/<b>"));

  ServiceTrace odd;
  odd.request({1, 1}, 0, 900, "/it's $(date)", 200);
  CHECK_THAT(text(json_of(odd.finish(), "summary")["findings"].at(0)["nextCommand"]),
             has(R"('GET /it'\''s $(date)')"));
}

TEST_CASE("the activity option keeps what ran for an endpoint or for one request", "[requests]") {
  const Document truth = truth_of("clinic-requests-net10");
  const Document allocations = json_of("alloc clinic-requests-net10 --activity /scans")["allocations"];
  CHECK(real(allocations.at(0)["totalBytes"]) == within_percent(real(truth["allocated"]["bytes"]), 1));
  CHECK(json_of("contention clinic-requests-net10 --activity /cabinet")["totalWaits"] > 10);
  CHECK(json_of("contention clinic-requests-net10 --activity /bills")["totalWaits"] == 0);
  CHECK(json_of("exceptions clinic-requests-net10 --activity /risk")["summary"].empty());

  const std::string id =
      text(row_with(json_of("requests clinic-requests-net10")["slowest"], "path", "/risk/7")["id"]);
  const Document stacks =
      json_of("cpustacks clinic-requests-net10 --stack-source threadtime --activity " + id);
  CHECK(real(stacks["total"]) ==
        within_percent(real(truth["endpoints"]["GET /risk/{id}"]["slowest"]["computeMs"]), 10));

  CHECK_THAT(run("cpustacks clinic-requests-net10 --activity /none").err,
             has("no request or activity matches"));
  CHECK_THAT(run("cpustacks cpu-net10 --activity a").err, has("needs activity ids"));
  CHECK_THAT(run("cpustacks clinic-requests-ids-net10 --activity /risk").err, has("which thread"));
}

TEST_CASE("events shows activity ids", "[requests]") {
  const Document child = json_of("events clinic-requests-ids-net10 --type Query/Start --limit 1").at(0);
  CHECK_THAT(text(child.at("relatedActivityId")), has("//1/"));
  CHECK(text(child["activityId"]) == text(child["relatedActivityId"]) + "/1");
  CHECK_FALSE(
      json_of("events clinic-requests-bare-net10 --type Query/Start --limit 1").at(0).contains("activityId"));
}

TEST_CASE("findings about requests need both of their figures", "[requests]") {
  const auto service = [](double length_ms, uint32_t count, uint32_t failures, int status = 200) {
    ServiceTrace trace;
    for (uint32_t n = 1; n <= count; ++n)
      trace.request({1, n}, n, n + length_ms, "/a", n <= failures ? 503 : status);
    return trace;
  };
  CHECK(service_findings(service(249, 50, 2)).empty());
  CHECK(service_findings(service(250, 2, 0)).empty());
  CHECK(service_findings(service(250, 3, 0)) == "slowEndpoint");
  CHECK(service_findings(service(500, 1, 0)) == "slowEndpoint");
  CHECK(service_findings(service(9000, 5, 0, 101)).empty());
  CHECK(service_findings(service(1, 150, 3)) == "failingEndpoint");
  CHECK(service_findings(service(1, 151, 3)).empty());
  CHECK(service_findings(service(1, 9, 0, 404)).empty());

  ServiceTrace cold = service(1, 5, 0);
  cold.request({1, 9}, 0, 900, "/a", 200);
  CHECK(service_findings(cold).empty());
  ServiceTrace warm = service(1, 5, 0);
  warm.request({1, 9}, 9, 900, "/a", 200);
  CHECK(service_findings(warm) == "slowEndpoint");

  ServiceTrace client;
  client.call({1, 1}, 0, 600, "/slow", 200);
  client.call({1, 2}, 0, 5, "/refused", -1);
  CHECK(service_findings(client) == "slowOutgoingCall");
  CHECK(column(json_of(client.finish(), "requests")["outgoing"], "failed") == "0 1");
}

TEST_CASE("requests reach diff, its gates and the timeline", "[requests]") {
  const Document diff =
      json_of("diff clinic-requests-ids-net10 clinic-requests-net10 --fail-if requests.failed>9");
  CHECK(row_with(diff["metrics"], "name", "requests.count")["new"] == 175);
  CHECK(diff["passed"] == false);
  const auto mean_ms = [](const char* trace) {
    return real(truth_of(trace)["endpoints"]["GET /risk/{id}"]["total"]["ms"]) / 20;
  };
  const Document risk = row_with(diff["endpoints"], "name", "/risk");
  CHECK(real(risk["base"]) == about(mean_ms("clinic-requests-ids-net10"), 5));
  CHECK(real(risk["new"]) == about(mean_ms("clinic-requests-net10"), 5));

  const Document lanes =
      json_of(trace_of_a_service(), "timeline --lanes requests,threadpool --buckets 5 --to 25")["lanes"];
  CHECK(column(lanes["requests"], "maxMs") == "19 null 2 null null");
  CHECK(lanes["threadpool"].at(1)["maxQueueDelayMs"] == 4);
}

TEST_CASE("a damaged trace of a service never breaks the contract", "[requests]") {
  const Buffer whole = trace_of_a_service();
  const std::vector<std::string> lines{"requests",
                                       "requests --format json",
                                       "threadpool --stacks",
                                       "counters --timeline",
                                       "summary --format json",
                                       "cpustacks --activity orders"};
  for (size_t at = 0; at < whole.size(); at += 7) {
    Buffer damaged = whole;
    damaged[at] ^= static_cast<uint8_t>(1 + at % 255);
    const std::string& line = lines[at % lines.size()];
    CAPTURE(at, line);
    CHECK(keeps_the_contract(line, run(damaged, line)));
  }
}

TEST_CASE("each request has its own path, however many others came between", "[requests]") {
  constexpr uint32_t paths = 700;
  ServiceTrace trace;
  for (uint32_t i = 0; i < 3 * paths; ++i) {
    const uint32_t page = i % paths;
    trace.request({1, i + 1}, i * 1000.0, i * 1000.0 + page + 1, fmt::format("/page-{}", page), 200);
  }
  const Document endpoints = json_of(trace.finish(), "requests --top 0").at("endpoints");
  REQUIRE(endpoints.size() == paths);
  for (const Document& row : endpoints) {
    CHECK(row.at("count") == 3);
    CHECK(row.at("name") == fmt::format("GET /page-{:.0f}", row.at("maxMs").get<double>() - 1));
  }
}

}  // namespace pvanalyze::test
