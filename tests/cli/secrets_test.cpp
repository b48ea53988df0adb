// A secret in any text of a trace reaches no result, whichever command and format makes it.
#include "support/check.h"
#include "support/service_trace.h"

namespace pvanalyze::test {
namespace {

const std::string canary = "Zk3x9QwLm2Vb7RtYp0AsDf4G";

Buffer trace_with_secrets() {
  ServiceTrace trace;
  const Stack stack{trace.method("App.Job", "Work")};
  trace.process_info(0, "dotnet App.dll --password " + canary + " --db Host=db;Pwd=" + canary);
  trace.samples(0, 50, 1, stack);
  trace.thrown(5, "App.DbException", "amqp://app:" + canary + "@queue is down", stack);
  trace.request({1, 1}, 10, 2000, "/reset/" + canary, 500);
  trace.call({1, 1, 1}, 20, 1900, "/hooks/" + canary + "?key=" + canary, 200);
  trace.span_end(25, "Npgsql", "postgresql", 2,
                 "[db.query.text, SELECT '" + canary + "'],[db.system.name, postgresql]");
  trace.span_end(26, "App", "Pay", 2, "[error.type, Declined],[card, " + canary + "]");
  trace.start_request({1, 2}, 30, "/invite/" + canary);
  trace.meter_counter(40, "calls", "url=https://lab/a?sig=" + canary + ",api_key=" + canary, "3");
  return trace.finish();
}

}  // namespace

TEST_CASE("only events shows a secret unasked", "[secrets]") {
  const Buffer trace = trace_with_secrets();
  std::vector<std::string> lines = every_command_line();
  lines.insert(lines.end(), {"requests --format csv --table slowest", "counters --format csv", "info --wide",
                             "counters --wide", "exceptions --wide", "requests --wide"});
  for (const std::string& line : lines) {
    if (line.starts_with("events")) continue;
    CAPTURE(line);
    const Result result = run(trace, line);
    REQUIRE(result.code == 0);
    CHECK_THAT(result.out + result.err, !has(canary.substr(0, 5)));
  }
  CHECK_THAT(run(trace, "events --format jsonl").out, has("Pwd=" + canary));
}

TEST_CASE("the option --show-secrets prints what was recorded", "[secrets]") {
  const std::string line = GENERATE("info --wide", "exceptions --format csv", "counters --format json",
                                    "requests --format json", "summary --format html");
  CHECK_THAT(run(trace_with_secrets(), line).out, has("***"));
  CHECK_THAT(run(trace_with_secrets(), line + " --show-secrets").out, has(canary) && !has("***"));
}

}  // namespace pvanalyze::test
