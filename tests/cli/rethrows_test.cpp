#include "support/check.h"

namespace pvanalyze::test {

TEST_CASE("ten failures through three awaits are ten throws and thirty rethrows", "[exceptions]") {
  const Document listed = json_of("exceptions async-throws");
  CHECK(listed["rethrows"] == 30);
  CHECK(listed["summary"]["System.TimeoutException"] == 40);
  size_t rethrown_rows = 0;
  for (const Document& row : listed["exceptions"]) rethrown_rows += row["rethrow"] == true ? 1U : 0U;
  CHECK(rethrown_rows == 30);
  CHECK_THAT(run("exceptions async-throws").out, has("10 first throws, and 30 rethrows"));

  const Document metrics = json_of("summary async-throws")["metrics"];
  CHECK(metrics["exceptions.count"] == 41);
  CHECK(metrics["exceptions.throws"] == 11);
}

TEST_CASE("stacks weigh first throws unless rethrows are asked for", "[exceptions]") {
  const Result first = run("cpustacks async-throws --stack-source exceptions --format json");
  CHECK(first.json()["total"] == 11);
  CHECK_THAT(text(first.json()["items"][0]["name"]), has("Inner"));
  CHECK_THAT(first.err, has("leave out 30 rethrows"));
  CHECK(json_of("cpustacks async-throws --stack-source exceptions --rethrows")["total"] == 41);
  CHECK(run("cpustacks async-throws --rethrows").code == 1);
}

TEST_CASE("rethrows alone make no exception storm", "[exceptions]") {
  RuntimeTrace trace;
  const uint64_t thrower = trace.method("App.Store", "Load");
  const uint64_t again = trace.method("System.Runtime.ExceptionServices.ExceptionDispatchInfo", "Throw");
  for (int ms = 0; ms < 240; ++ms)
    trace.thrown(ms, "Boom", "", ms % 4 == 0 ? Stack{thrower} : Stack{again, thrower});
  const Result summary = run(trace.finish(), "summary");
  CHECK_THAT(summary.out, has("60 (Boom, and 180 rethrows)") && !has("storm"));
}

TEST_CASE("without stacks the rethrows are unknown, and not zero", "[exceptions]") {
  RuntimeTrace trace;
  trace.thrown(1, "Boom", "");
  const Result result = run(trace.finish(), "exceptions --strict --format json");
  CHECK(result.code == 0);
  CHECK(result.json()["rethrows"].is_null());
  CHECK(result.json()["exceptions"][0]["rethrow"].is_null());
}

}  // namespace pvanalyze::test
