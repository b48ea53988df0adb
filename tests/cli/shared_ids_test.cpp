// Every request and call is counted once, whichever events tell of it, and though activity ids are not
// unique.
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "support/check.h"
#include "support/service_trace.h"

namespace pvanalyze::test {

TEST_CASE("requests on one connection are counted as the client sent them", "[requests]") {
  const Document keep_alive = json_of("requests keep-alive");
  CHECK(keep_alive["totalRequests"] == 273);
  CHECK(row_with(keep_alive["endpoints"], "name", "/ping")["count"] == 180);
  CHECK(row_with(keep_alive["outgoing"], "name", "/slow")["callers"].at(0)["count"] == 45);

  const Document streams = json_of("requests http2-60-requests --slowest 0");
  CHECK(streams["totalRequests"] == 60);
  CHECK(streams["beganBeforeTrace"] == 0);
  // The handler of /slow waits for 400 ms, and the other for 20.
  for (const Document& request : streams["slowest"]) {
    if (request["path"] == "/slow") CHECK(real(request["durationMs"]) >= 395);
  }
  CHECK(row_with(streams["endpoints"], "name", "/slow")["statuses"].dump() == R"({"200":30})");
  // Only the first ten on the connection have an id of their own.
  const Document& all = streams["slowest"];
  CHECK(std::count_if(all.begin(), all.end(), [](const Document& one) { return one["id"].is_null(); }) == 50);
}

TEST_CASE("PerfView's and dotnet-monitor's events tell of requests too", "[requests]") {
  const std::string trace = GENERATE("perfview-providers", "dotnet-monitor-http");
  const Document result = json_of("requests " + trace);
  const Document slow = row_with(result["endpoints"], "name", "GET /slow");
  CHECK(result["totalRequests"] == 62);
  CHECK(slow["statuses"].dump() == R"({"200":15})");
  CHECK(real(slow["p50Ms"]) >= 395);
  CHECK(slow["children"].empty());
  CHECK(row_with(result["outgoing"], "name", "/slow")["count"] == 15);
}

TEST_CASE("calls that overlap under one id have a sum, but no percentiles", "[requests]") {
  ServiceTrace trace;
  trace.request({1, 1}, 0, 100, "/a", 200);
  trace.call({1, 1, 1}, 1, 91, "/x", 200);
  trace.call({1, 1, 1}, 2, 12, "/x", 200);
  trace.call({1, 1, 1}, 92, 95, "/x", 200);
  const Result result = run(trace.finish(), "requests --format json");
  const Document calls = result.json()["outgoing"].at(0);
  CHECK(calls["count"] == 3);
  CHECK(calls["totalMs"] == 103);
  CHECK(calls["maxMs"] == 3);
  CHECK(result.json()["endpoints"].at(0)["parts"]["outgoingMs"] == 93);
  CHECK_THAT(result.err, has("the stops of 2 that overlapped"));

  // Their spans tell them apart.
  trace.within({1, 1, 1});
  trace.span_end(11.9, "System.Net.Http", "HttpRequestOut", 9.8, "[url.full, https://lab/x]", {}, 9);
  trace.span_end(90.9, "System.Net.Http", "HttpRequestOut", 89.8, "[url.full, https://lab/x]", {}, 9);
  const Document timed = json_of(trace.finish(), "requests")["outgoing"].at(0);
  CHECK(timed["p50Ms"] == 10);
  CHECK(timed["maxMs"] == 90);
}

TEST_CASE("a row has no total if it may hold another's time", "[requests]") {
  ServiceTrace trace;
  trace.request({1, 1}, 0, 100, "/a", 200);
  trace.call({1, 1, 1}, 1, 91, "/slow", 200);
  trace.call({1, 1, 1}, 2, 12, "/quick", 200);
  const Document result = json_of(trace.finish(), "requests");
  CHECK(column(result["outgoing"], "totalMs") == "null null");
  CHECK(column(result["endpoints"].at(0)["children"], "totalMs") == "null null");
}

TEST_CASE("a request whose stop has lost its id has ended all the same", "[requests]") {
  ServiceTrace trace;
  trace.start_request({1, 1}, 1, "/a");
  trace.start_request({1, 2}, 2, "/b");
  trace.outcome({1, 2}, 9, "/b", 200);
  trace.stop_request({}, 9);
  const Document result = json_of(trace.finish(), "requests");
  CHECK(column(result["endpoints"], "totalMs") == "7");
  CHECK(column(result["unfinished"], "path") == "/a");
}

TEST_CASE("a stop that has its parent's id ends its activity", "[requests]") {
  ServiceTrace trace;
  trace.request({1, 1}, 0, 100, "/a", 200);
  for (uint32_t n = 1; n <= 3; ++n) {
    trace.within({1, 1, n});
    trace.event({"Npgsql.Sql", 3, 0, "CommandStart"}, 10.0 * n, 1, {});
    trace.within({1, 1});
    trace.event({"Npgsql.Sql", 4, 0, "CommandStop"}, 10.0 * n + 4, 1, {});
  }
  const Document result = json_of(trace.finish(), "requests");
  CHECK(column(result["activities"], "totalMs") == "12");
  CHECK(result["unfinishedCount"] == 0);
}

TEST_CASE("every start is counted, whatever the ids and the order", "[requests]") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  ServiceTrace trace;
  constexpr uint32_t count = 300;
  double total_ms = 0;
  for (uint32_t n = 0; n < count; ++n) {
    const auto from_ms = static_cast<double>(random() % 1000);
    const auto length_ms = static_cast<double>(1 + random() % 100);
    const ActivityNumbers id{1, static_cast<uint32_t>(1 + random() % 5)};
    trace.request(id, from_ms, from_ms + length_ms, "/a");
    trace.call({1, id[1], 1}, from_ms + 0.25, from_ms + 0.5, "/x", 200);
    total_ms += length_ms;
  }
  const Document result = json_of(trace.finish(), "requests");
  CHECK(result["totalRequests"] == count);
  CHECK(result["outgoing"].at(0)["count"] == count);
  CHECK(real(result["endpoints"].at(0)["totalMs"]) == about(total_ms, 0.01));
  CHECK(result["unfinishedCount"] == 0);
}

TEST_CASE("a slow or routed endpoint keeps its row among many paths", "[requests]") {
  ServiceTrace trace;
  for (uint32_t n = 1; n <= 4500; ++n) {
    trace.request({1, n}, n, n + 0.5, fmt::format("/page-{}", n), 200);
    if (n != 2500) continue;
    trace.request({2, 1}, n, n + 600, "/checkout", 200);
    trace.request({2, 2}, n, n + 0.1, "/users/ann", 200, "[name, ann]");
  }
  const Document rows = json_of(trace.finish(), "requests --top 0")["endpoints"];
  CHECK(rows.size() == 1001);
  CHECK(row_with(rows, "name", "/checkout")["maxMs"] == 600);
  CHECK(row_with(rows, "name", "/users/{name}")["count"] == 1);
}

}  // namespace pvanalyze::test
