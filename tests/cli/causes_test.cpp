// Awaits, statements, calls and spans, and the findings that name their lines.
#include <fmt/format.h>

#include "support/check.h"
#include "support/files.h"
#include "support/service_trace.h"

namespace pvanalyze::test {
namespace {

const std::string ef_core = "Microsoft.EntityFrameworkCore";

// A service whose requests come one a second, from the third second on.
class Shop : public ServiceTrace {
 public:
  const uint64_t handler = method("App.Orders+<Place>d__1", "MoveNext");
  const uint64_t helper = method("App.Stock+<Reserve>d__2", "MoveNext");
  const uint64_t library = method("System.Net.Sockets.Socket+<Receive>d__3", "MoveNext",
                                  "/shared/Microsoft.NETCore.App/10/System.Net.Sockets.dll");

  // Returns its start. The events that follow are within it.
  double next_request(double length_ms, std::string_view path = "/orders") {
    const double ms = 2000 + 1000.0 * ++requests_;
    if (length_ms > 0) {
      request({1, requests_}, ms, ms + length_ms, path, 200);
    } else {
      start_request({1, requests_}, ms, path);
    }
    return ms;
  }

  uint32_t number() const { return requests_; }

  void statement(double from_ms, double to_ms, const std::string& sql) {
    const std::string id = std::to_string(++statements_);
    diagnostic(from_ms, ef_core, "Command.CommandExecuting", {{"CommandId", id}, {"CommandText", sql}},
               {helper});
    diagnostic(to_ms, ef_core, "Command.CommandExecuted", {{"CommandId", id}});
  }

  void connection(double asked_ms, double got_ms, double closed_ms, uint64_t frame) {
    const Arguments id{{"ConnectionId", std::to_string(++statements_)}};
    diagnostic(asked_ms, ef_core, "Connection.ConnectionOpening", id, {frame});
    diagnostic(got_ms, ef_core, "Connection.ConnectionOpened", id);
    diagnostic(closed_ms, ef_core, "Connection.ConnectionClosed", id);
  }

  Document findings() const { return json_of(finish(), "summary")["findings"]; }
  std::string codes() const { return column(findings(), "code"); }

 private:
  uint32_t requests_ = 0;
  uint32_t statements_ = 0;
};

}  // namespace

TEST_CASE("a real service's statements are as it counted them", "[causes]") {
  const std::string symbols = " --symbols " + (source_root / "testdata/symbols").string();
  const Document truth = truth_of("store-n-plus-one");
  const Document& operations = truth["service"]["operations"];
  const Result result = run("requests store-n-plus-one --top 0 --format json" + symbols);
  const Document lines = result.json()["statements"].at(0);
  CHECK(lines["count"] == operations["sql lines"]["ended"]);
  CHECK(lines["perRequest"] == 25);
  CHECK(lines["line"] == truth["faultLines"].at(0));
  CHECK(row_with(result.json()["outgoing"], "name", "Quote")["count"] == operations["grpc Quote"]["ended"]);
  CHECK(row_with(result.json()["activities"], "name", "Store.Checkout/PlaceOrder")["count"] ==
        truth["service"]["counts"]["custom span made"]);
  CHECK_THAT(result.out, has("SELECT ? WHERE ? <> ? AND ? > ?") && !has("canary"));
  CHECK_THAT(run("requests store-n-plus-one --wide --show-secrets").out, has("canary-sql-literal"));
  CHECK_THAT(run("summary store-n-plus-one --format html").out,
             has("PlaceOrder") && has("Lines") && !has("canary"));
  CHECK_THAT(run("cpustacks store-n-plus-one --format chrome --output -").out,
             has("PlaceOrder") && !has("canary"));

  const Document finding = json_of("summary store-n-plus-one" + symbols)["findings"].at(0);
  CHECK(finding["code"] == "repeatedStatement");
  CHECK(finding["line"] == truth["faultLines"].at(0));
  const int runs = operations["sql lines"]["ended"].get<int>() + operations["sql orders"]["ended"].get<int>();
  CHECK(json_of("summary store-n-plus-one --endpoint /orders")["metrics"]["db.count"] == runs);
  CHECK(run("summary store-n-plus-one --endpoint /none --fail-if db.count>1000").code == 3);
}

TEST_CASE("an await has the time of libraries inside it, but not of the application", "[causes]") {
  Shop shop;
  for (uint32_t n = 0; n < 3; ++n) {
    const double ms = shop.next_request(400);
    shop.await(shop.library, 10 * n + 1, 10 * n + 2, ms + 1, ms + 301);
    shop.await(shop.helper, 10 * n + 2, 10 * n + 3, ms + 1, ms + 311);
    shop.await(shop.handler, 10 * n + 3, 10 * n + 4, ms + 1, ms + 331);
  }
  const Document awaits = json_of(shop.finish(), "requests")["awaits"];
  CHECK(column(awaits, "waitedMs") == "930 60");
  CHECK(column(awaits, "count") == "3 3");
  CHECK_THAT(text(awaits.at(0)["callee"]), has("Receive"));
  CHECK(shop.codes() == "longAwait");
  CHECK_THAT(text(shop.findings().at(0)["method"]), has("Reserve"));

  const Document stacks = json_of(shop.finish(), "cpustacks --stack-source awaits")["items"];
  CHECK(column(stacks, "exclusive") == "900 60 30");
  CHECK(column(stacks, "inclusive") == "900 990 930");
  CHECK(json_of(shop.finish(), "cpustacks --stack-source awaits --activity //1/2")["total"] == 330);
  CHECK_THAT(run("cpustacks gc-net10 --stack-source awaits").err, has("TplEventSource"));
}

TEST_CASE("an await of a task that has been running has only the time since", "[causes]") {
  Shop shop;
  const double ms = shop.next_request(110);
  shop.await(shop.library, 1, 2, ms, ms + 100);
  shop.await(shop.handler, 2, 3, ms + 90, ms + 100);
  CHECK(column(json_of(shop.finish(), "requests")["awaits"], "waitedMs") == "10");
}

TEST_CASE("a request is stuck only if its like have ended sooner", "[causes]") {
  const auto service = [](bool others_end, bool with_awaits, double end_ms) {
    Shop shop;
    for (uint32_t n = 0; n < 2; ++n) {
      const double ms = shop.next_request(0);
      if (!with_awaits) continue;
      shop.await(shop.helper, 10 * n + 1, 10 * n + 2, ms + 1, std::nullopt);
      shop.await(shop.handler, 10 * n + 2, 10 * n + 3, ms + 1, std::nullopt);
    }
    if (others_end) shop.request({2, 1}, 1, 11, "/orders", 200);
    shop.process_info(end_ms, "dotnet App.dll");
    shop.sample(60'000, 1, {shop.handler});  // The trace goes on while the runtime lists its code.
    return shop;
  };
  CHECK(service(true, true, 9000).codes() == "stuckAwait");
  CHECK(column(json_of(service(true, true, 9000).finish(), "requests")["awaits"], "unfinished") == "2 0");
  CHECK(service(true, false, 9000).codes() == "unfinishedRequests");
  CHECK(service(true, true, 4100).codes().empty());
  CHECK(service(false, true, 9000).codes().empty());  // They may be WebSockets.
  CHECK(run(service(true, false, 4100).finish(), "summary --fail-if requests.unfinished>0").code == 3);
}

TEST_CASE("requests that hang at an await without an event lead to a heap snapshot", "[causes]") {
  const auto next_command = [](bool records_awaits) {
    Shop shop;
    shop.request({2, 1}, 1, 11, "/orders", 200);
    if (records_awaits) shop.await(shop.handler, 1, 2, 2, 10);
    for (int n = 0; n < 2; ++n) {
      const double ms = shop.next_request(0);
      shop.visit({1, shop.number()}, ms, ms + 1, 1);
    }
    shop.process_info(9000, "dotnet App.dll");
    return text(row_with(shop.findings(), "code", "unfinishedRequests")["nextCommand"]);
  };
  CHECK_THAT(next_command(true), has("--profile heap") && has("--type AsyncStateMachineBox"));
  CHECK_THAT(next_command(false), !has("--profile heap"));
}

TEST_CASE("findings about statements need both of their figures", "[causes]") {
  const auto service = [](int runs, double each_ms, double request_ms) {
    Shop shop;
    for (int n = 0; n < 5; ++n) {
      const double ms = shop.next_request(request_ms);
      for (int run = 0; run < runs; ++run)
        shop.statement(ms + 1 + run * each_ms, ms + 1 + (run + 1) * each_ms,
                       fmt::format("SELECT a FROM t WHERE b = {}", run));
    }
    return shop;
  };
  CHECK(service(9, 1, 20).codes().empty());
  CHECK(service(10, 1, 20).codes() == "repeatedStatement");
  CHECK(service(1, 99, 110).codes().empty());
  CHECK(service(1, 280, 300).codes() == "slowStatement");
  CHECK(service(1, 110, 400).codes() == "slowEndpoint");
  CHECK_THAT(text(service(1, 280, 300).findings().at(0)["method"]), has("Reserve"));
}

TEST_CASE("a statement is counted once, whichever libraries tell of it", "[causes]") {
  Shop shop;
  const double ms = shop.next_request(50);
  const auto driver_span = [&shop](double end_ms, std::string_view sql, std::string_view system) {
    shop.span_end(end_ms, "Driver", "query", 2,
                  fmt::format("[db.query.text, {}],[db.system.name, {}]", sql, system));
  };
  shop.statement(ms + 1, ms + 3, "SELECT a FROM t");
  driver_span(ms + 4, "SELECT a FROM t", "postgresql");
  driver_span(ms + 8, "SELECT b FROM t", "postgresql");
  driver_span(ms + 12, "SET key hunter2", "redis");
  const std::string sql_client = "SqlClientDiagnosticListener";
  shop.diagnostic(ms + 20, sql_client, "Microsoft.Data.SqlClient.WriteCommandBefore",
                  {{"OperationId", "1"}, {"CommandText", "SELECT c FROM t"}});
  shop.diagnostic(ms + 25, sql_client, "Microsoft.Data.SqlClient.WriteCommandError", {{"OperationId", "1"}});
  const Result result = run(shop.finish(), "requests --format json");
  CHECK(column(result.json()["statements"], "count") == "1 1 1");
  CHECK(column(result.json()["statements"], "failed") == "1 0 0");
  CHECK(column(result.json()["activities"], "name") == "Driver/query");
  CHECK_THAT(result.out, !has("hunter2"));
}

TEST_CASE("an exhausted pool is blamed on the holder, and not on those who wait", "[causes]") {
  const auto service = [](bool is_held) {
    Shop shop;
    for (int n = 0; n < 4; ++n) {
      const double ms = shop.next_request(210);
      if (is_held) shop.connection(ms + 1, ms + 1.5, ms + 200, shop.helper);
      shop.connection(ms + 2, ms + 201, ms + 203, shop.handler);
    }
    return shop;
  };
  CHECK(service(true).codes() == "connectionPoolExhausted");
  CHECK_THAT(text(service(true).findings().at(0)["method"]), has("Reserve"));
  CHECK(service(false).codes().empty());  // The time went into making connections.
}

TEST_CASE("a gRPC call has its own status, and a retry is known", "[causes]") {
  const auto service = [](std::optional<int> status) {
    Shop shop;
    for (int n = 0; n < 3; ++n) {
      const double ms = shop.next_request(50);
      for (uint32_t attempt = 1; attempt <= 2; ++attempt) {
        const double at_ms = ms + 10.0 * attempt;
        const std::string span = fmt::format("{}-{}", n, attempt);
        shop.call({1, shop.number(), attempt}, at_ms, at_ms + 5, "/shop.Pricing/Quote", 200, 2);
        if (!status) continue;
        shop.within({1, shop.number(), attempt});
        shop.span_end(at_ms + 4, "System.Net.Http", "HttpRequestOut", 4, "", {{"ParentSpanId", span}});
        shop.within({1, shop.number()});
        shop.span_end(at_ms + 6, "Grpc.Net.Client", "GrpcOut", 6,
                      fmt::format("[grpc.method, /shop.Pricing/Quote],[grpc.status_code, {}]",
                                  attempt == 1 ? *status : 0),
                      {{"SpanId", span}});
      }
    }
    return shop;
  };
  const Document calls = json_of(service(14).finish(), "requests")["outgoing"];
  CHECK(column(calls, "statuses") == R"({"OK":3,"Unavailable":3})");
  CHECK(column(calls, "retries") == "3");
  CHECK(service(14).codes() == "failingOutgoingCall");
  CHECK(service(5).codes().empty());  // NotFound is an answer.
  CHECK(column(json_of(service(std::nullopt).finish(), "requests")["outgoing"], "failed") == "null");
}

TEST_CASE("new connections are a fault only if they are needless or slow", "[causes]") {
  const auto client = [](double apart_ms, double queued_ms) {
    Shop shop;
    for (uint32_t n = 1; n <= 20; ++n) {
      const double ms = n * apart_ms;
      shop.call({1, n}, ms, ms + queued_ms + 30, "/x", 200);
      shop.within({1, n});
      shop.event({"System.Net.Http", 4, 0, "ConnectionEstablished"}, ms + queued_ms, 1, {});
      shop.event({"System.Net.Http", 6, 0, "RequestLeftQueue", {{Code::f64, "timeOnQueueMilliseconds"}}},
                 ms + queued_ms, 1, Payload().f64(queued_ms));
    }
    return shop;
  };
  CHECK(client(100, 5).codes() == "connectionChurn");
  CHECK(client(0.1, 5).codes().empty());  // They were all needed at once.
  CHECK(client(0.1, 300).codes() == "slowConnection");
  CHECK(client(60'000, 5).codes().empty());
}

TEST_CASE("rare slow requests are explained by what they did", "[causes]") {
  Shop shop;
  const Stack asleep{shop.method("System.Threading.Thread", "Sleep",
                                 "/shared/Microsoft.NETCore.App/10/System.Private.CoreLib.dll"),
                     shop.helper};
  for (int n = 1; n <= 100; ++n) {
    const double ms = shop.next_request(n % 50 == 0 ? 900 : 2);
    if (n % 50 != 0) continue;
    shop.visit({1, shop.number()}, ms + 1, ms + 899, 2);
    shop.samples(static_cast<int>(ms) + 2, static_cast<int>(ms) + 898, 2, asleep, false);
  }
  CHECK(shop.codes() == "latencyOutliers");
  CHECK_THAT(text(shop.findings().at(0)["evidence"]), has("2 of 100") && has("Sleep"));
  CHECK_THAT(text(shop.findings().at(0)["method"]), has("Reserve"));
}

TEST_CASE("a generated stub is named by its route without activity ids too", "[causes]") {
  ServiceTrace trace;
  const Stack stub{trace.method("dynamicClass", "lambda_method4"),
                   trace.method("Microsoft.AspNetCore.Routing.EndpointMiddleware", "Invoke",
                                "/app/Microsoft.AspNetCore.Routing.dll")};
  for (int n = 0; n < 10; ++n) {
    const std::string path = n % 2 == 0 ? "/price/7" : "/ping";
    trace.kestrel({}, 200.0 * n, true, std::to_string(n), path);
    if (n % 2 == 0) trace.samples(200 * n + 1, 200 * n + 190, 1, stub);
    trace.kestrel({}, 200.0 * n + 195, false, std::to_string(n), path);
  }
  CHECK_THAT(run(trace.finish(), "summary --format json").out, has("[handler of GET /price/{id}]"));
}

TEST_CASE("a trace with only the times of requests leads to the recording that has more", "[causes]") {
  ServiceTrace trace;
  for (int n = 0; n < 3; ++n) {
    trace.kestrel({}, 1000.0 * n, true, std::to_string(n), "/orders/7");
    trace.kestrel({}, 1000.0 * n + 700, false, std::to_string(n), "/orders/7");
  }
  const std::string line = "pvanalyze collect -p 100 --profile requests --duration 30s";
  CHECK(column(json_of(trace.finish(), "summary")["findings"], "nextCommand") == line);
  CHECK_THAT(run(trace.finish(), "summary").err, has(line));
}

}  // namespace pvanalyze::test
