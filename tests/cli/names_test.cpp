// Names as in the source, wherever a command shows or takes one.
#include "support/check.h"
#include "support/program.h"
#include "support/runtime_trace.h"

namespace pvanalyze::test {
namespace {

// 300 ms in an async method, under a lambda.
Buffer trace_of_made_names() {
  RuntimeTrace trace;
  const Stack stack{trace.method("Shop.Store+<Inner>d__2", "MoveNext"),
                    trace.method("Program+<>c", "<<Main>$>b__0_5")};
  for (int ms = 0; ms < 300; ++ms)
    trace.sample(ms, 1, {stack[0] + static_cast<uint64_t>(ms % 7), stack[1]}, true);
  trace.thrown(5, "Shop.Failure`1[System.Int32]", "", stack);
  trace.tick(6, "Shop.Store+Box`1[Shop.Item]", 100'000, 24, 0, stack);
  trace.begin_wait(400, 2, 0x10, 1, stack);
  trace.end_wait(410, 2);
  return trace.finish();
}

}  // namespace

TEST_CASE("text has names as in the source and --wide as the runtime wrote them", "[names]") {
  const Buffer trace = trace_of_made_names();
  for (const std::string line :
       {"cpustacks", "calltree", "calltree --hot-path", "alloc --stacks", "exceptions --stacks", "contention",
        "events --type Exception --stacks", "snapshot --at 50 --format text", "timeline --format text"}) {
    CAPTURE(line);
    CHECK_THAT(run(trace, line).out, has("Store.Inner (async)") && !has("d__2"));
    CHECK_THAT(run(trace, line + " --wide").out, has("App!Shop.Store+<Inner>d__2.MoveNext()"));
  }
  CHECK_THAT(run(trace, "summary").out, has("Store.Inner (async) "));
  CHECK_THAT(run(trace, "alloc").out, has("Shop.Store.Box<Shop.Item>"));
  CHECK_THAT(run(trace, "exceptions").out, has("Shop.Failure<int>"));
  CHECK_THAT(run(trace, "cpustacks --format folded").out, !has("(async)"));
}

TEST_CASE("JSON has both names", "[names]") {
  const Buffer trace = trace_of_made_names();
  for (const Document& row :
       {json_of(trace, "cpustacks")["items"][0], json_of(trace, "calltree")["nodes"][0]["children"][0],
        json_of(trace, "contention")["methods"][0],
        json_of(trace, "snapshot --at 50")["cpu"]["topMethods"][0]}) {
    CHECK(row["name"] == "App!Shop.Store+<Inner>d__2.MoveNext()");
    CHECK(row["displayName"] == "Store.Inner (async)");
  }
  CHECK(json_of(trace, "timeline")["lanes"]["cpu"][0]["displayName"] == "Store.Inner (async)");
}

TEST_CASE("a filter takes either name", "[names]") {
  const Buffer trace = trace_of_made_names();
  for (const std::string name : {"'Store.Inner (async)'", "Store.Inner", "d__2"}) {
    CAPTURE(name);
    CHECK(json_of(trace, "cpustacks --focus " + name)["totalSamples"] == 300);
    CHECK(column(json_of(trace, "cpustacks --hide " + name)["items"], "displayName") ==
          "Program.Main (lambda 5)");
    CHECK(json_of(trace, "calltree --caller-callee " + name)["focus"]["inclusiveSamples"] == 300);
  }
  CHECK(json_of(trace, "exceptions --type Failure<int>")["exceptions"].size() == 1);
  CHECK(json_of(trace, "cpustacks --stack-source alloc --type Box<Item>")["totalSamples"] == 1);
}

TEST_CASE("the rows of a table are shortened alike and stay apart", "[names]") {
  const auto table_of = [](const std::vector<std::string>& types) {
    RuntimeTrace trace;
    for (const std::string& type : types) trace.thrown(1, "Oops", "", {trace.method(type, "Run")});
    return run(trace.finish(), "cpustacks --stack-source exceptions").out;
  };
  const std::string long_generic = "A.Wide`1[A." + std::string(200, 'x') + "]";
  CHECK_THAT(table_of({"A.Small`1[System.Int32]"}), has(" Small<int>.Run()\n"));
  CHECK_THAT(table_of({"A.Small`1[System.Int32]", long_generic}),
             has(" Small<>.Run\n") && has(" Wide<>.Run\n"));
  CHECK_THAT(table_of({"A.Cart", "B.Cart", "A.Till"}),
             has(" A.Cart.Run()\n") && has(" B.Cart.Run()\n") && has(" Till.Run()\n"));
}

TEST_CASE("a method whose event ends within its name stays unnamed, with a warning", "[names]") {
  RuntimeTrace trace;
  const uint64_t main = trace.method("App.Program", "Main");
  constexpr uint32_t jitted = 8;
  trace.event({runtime_provider, 143, 1}, 0, 1,
              Payload().u64(1).u64(1).u64(0x900000).u32(0x100).u32(0).u32(jitted).text("App.Cut").u16('R'));
  trace.samples(1, 11, 1, {0x900001, main});
  const Result result = run(trace.finish(), "cpustacks --format folded");
  CHECK(result.out == "App!App.Program.Main() 10000\n");
  CHECK_THAT(result.err, has("a method stays unnamed"));
}

}  // namespace pvanalyze::test
