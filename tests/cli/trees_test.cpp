#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

const std::string base_library =
    "/usr/share/dotnet/shared/Microsoft.NETCore.App/10.0.0/System.Private.CoreLib.dll";

// Each event is a throw, which weighs 1.
struct ThrowingService {
  uint64_t core(std::string_view type, std::string_view name) {
    return trace.method(type, name, base_library);
  }

  void throws(int count, const Stack& outermost_first) {
    for (; count > 0; --count)
      trace.thrown(++ms, "Oops", "", Stack(outermost_first.rbegin(), outermost_first.rend()));
  }

  std::string output(const std::string& line) const {
    return run(trace.finish(), line + " --stack-source exceptions").out;
  }

  RuntimeTrace trace;
  int ms = 0;
  uint64_t start = core("System.Threading.Thread", "StartCallback");
  uint64_t dispatch = core("System.Threading.ThreadPoolWorkQueue", "Dispatch");
  uint64_t context = core("System.Threading.ExecutionContext", "RunInternal");
  uint64_t builder = core("System.Runtime.CompilerServices.AsyncMethodBuilderCore", "Start");
  uint64_t parse = core("System.Number", "Parse");
  uint64_t serve = trace.method("Web.Server", "Serve");
  uint64_t load = trace.method("Web.Store", "Load");
  uint64_t load_body = trace.method("Web.Store+<Load>d__1", "MoveNext");
};

// The names of a text tree, with their indents.
std::string names_in_tree(const std::string& output) {
  std::string names;
  for (const std::string_view line : split(output, '\n')) {
    if (line.size() > 30 && line[6] == '%' && line[5] != ' ') names.append(line.substr(31)).append("\n");
  }
  return names;
}

}  // namespace

TEST_CASE("the app option folds the framework into the application's nearest frame", "[trees]") {
  ThrowingService service;
  service.throws(3, {service.start, service.serve, service.context, service.load, service.parse});
  service.throws(2, {service.start, service.dispatch});
  service.throws(1, {});
  const std::string folded = service.output("cpustacks --app --format folded");
  CHECK_THAT(folded,
             has("App!Web.Server.Serve();App!Web.Store.Load() 3\n") && has("[no application frame] 3\n"));
  CHECK(split(trim(folded), '\n').size() == 2);
  CHECK_THAT(service.output("cpustacks --app --focus Parse --format folded"),
             has("Load() 3\n") && !has("[no"));
}

TEST_CASE("the root option begins each stack at its outermost match", "[trees]") {
  ThrowingService service;
  service.throws(2, {service.start, service.load, service.serve, service.load});
  service.throws(5, {service.start, service.serve});
  CHECK(service.output("cpustacks --root Store.Load --format folded") ==
        "App!Web.Store.Load();App!Web.Server.Serve();App!Web.Store.Load() 2\n");
  const Document sites = json_of(service.trace.finish(), "exceptions --root Store.Load")["stacks"]["Oops"];
  REQUIRE(sites.size() == 1);
  CHECK(sites[0]["frames"].size() == 3);
  CHECK(sites[0]["percent"] == 28.57);
}

TEST_CASE("a pattern that matches nothing says so", "[trees]") {
  ThrowingService service;
  service.throws(1, {service.serve});
  const Buffer trace = service.trace.finish();
  const Result result =
      run(trace, "calltree --stack-source exceptions --focus Serve --focus Serv --hide Missing");
  CHECK(result.err == "hint: --hide 'Missing' matches no frame\n");
  CHECK(run(trace, "calltree --stack-source exceptions --focus Serve(").code == 0);
  CHECK(run(trace, "calltree --stack-source exceptions --focus Missing(").code == 1);
}

TEST_CASE("a text tree folds plumbing, and JSON and --wide keep it", "[trees]") {
  ThrowingService service;
  const Stack pool{service.start, service.dispatch, service.context};
  service.throws(
      3, {pool[0], pool[1], pool[2], service.serve, service.load, service.builder, service.load_body});
  service.throws(2, {pool[0], pool[1], service.serve, service.builder, service.load_body});
  CHECK(names_in_tree(service.output("calltree")) ==
        "[thread-pool plumbing]\n  Server.Serve()\n    Store.Load (async)\n");
  CHECK_THAT(service.output("cpustacks --inclusive"), has("Server.Serve") && !has("Dispatch"));
  CHECK_THAT(service.output("cpustacks --inclusive --wide"), has("Dispatch"));
  CHECK_THAT(service.output("calltree --wide"), has("ThreadPoolWorkQueue.Dispatch"));
  CHECK_THAT(service.output("calltree --format json"),
             has("ThreadPoolWorkQueue.Dispatch") && !has("plumbing"));
}

TEST_CASE("a hot path passes through the framework in one line", "[trees]") {
  ThrowingService service;
  service.throws(200, {service.serve, service.parse, service.parse, service.parse, service.load});
  service.throws(10, {service.serve, service.parse, service.parse, service.parse, service.serve});
  service.throws(1, {service.serve, service.parse, service.load});
  CHECK(names_in_tree(service.output("calltree --hot-path")) ==
        "🔥 Server.Serve()\n  🔥 [calls through the framework]\n    🎯 Store.Load()\n    Server.Serve()\n");
  CHECK_THAT(service.output("calltree --hot-path --min-percent 0"), !has("[calls"));
}

TEST_CASE("the hot path of a real program fits a screen and names its methods whole", "[trees]") {
  const Result result = run("calltree decompiler --hot-path", {.out_is_terminal = true, .width = 100});
  CHECK_THAT(result.out, has("CSharpDecompiler.CreateDecompileRun") && !has("...") && !has("MoveNext"));
  CHECK(split(result.out, '\n').size() <= 40);
  for (const std::string_view line : split(result.out, '\n')) CHECK(utf16_length(line) <= 100);
}

TEST_CASE("a deep tree stops indenting before its names suffer", "[trees]") {
  ThrowingService service;
  Stack stack(60, service.serve);
  stack.push_back(service.trace.method("Web.DocumentationProvider", "ReadMembersSection"));
  service.throws(1, stack);
  const std::string tree = service.output("calltree --depth 0");
  CHECK_THAT(tree, has("61| DocumentationProvider.ReadMembersSection"));
  for (const std::string_view line : split(tree, '\n')) CHECK(utf16_length(line) <= 120);
}

TEST_CASE("call sites and findings reach the application's first frame", "[trees]") {
  ThrowingService service;
  Stack stack(12, service.parse);
  stack.insert(stack.end(), {service.load, service.serve, service.start});
  for (int i = 0; i < 300; ++i) service.trace.tick(i, "Text", 100'000, 100, 0, stack);
  const Buffer trace = service.trace.finish();
  CHECK_THAT(run(trace, "alloc --stacks").out,
             has("... 8 more\n") && has("at Store.Load()\n") && has("... 2 more\n"));
  CHECK_THAT(text(row_with(json_of(trace, "summary")["findings"], "code", "allocationSite")["evidence"]),
             has("Number.Parse") && has("(from Store.Load())"));
}

TEST_CASE("the benchmark option keeps the measured iterations without the harness", "[trees]") {
  ThrowingService service;
  RuntimeTrace& trace = service.trace;
  const uint64_t engine =
      trace.method("BenchmarkDotNet.Engines.Engine", "Measure", "/app/BenchmarkDotNet.dll");
  const uint64_t invoker = trace.method("BenchmarkDotNet.Autogenerated.Runnable_0", "WorkloadActionUnroll");
  const auto mark = [&](uint32_t id, const std::string& name, uint8_t opcode) {
    trace.event({"BenchmarkDotNet.EngineEventSource", id, 0, name, {}, opcode}, ++service.ms, 1, {});
  };
  CHECK_THAT(run(trace.finish(), "cpustacks --benchmark").err, has("finds no measured iteration"));
  mark(13, "WorkloadWarmupStart", 1);
  service.throws(9, {engine, invoker, service.serve, service.parse});
  mark(14, "WorkloadWarmupStop", 2);
  for (int iteration = 0; iteration < 2; ++iteration) {
    mark(15, "WorkloadActualStart", 1);
    service.throws(2, {engine, invoker, service.serve, service.load});
    service.throws(1, {engine, service.parse});
    mark(16, "WorkloadActualStop", 2);
    service.throws(5, {engine, invoker, service.serve, service.load});
  }
  CHECK(service.output("cpustacks --benchmark --format folded") ==
        "App!Web.Server.Serve();App!Web.Store.Load() 4\n");
  const Result counts = run(trace.finish(), "exceptions --benchmark --format json");
  CHECK(counts.json()["summary"]["Oops"] == 6);
  CHECK_THAT(counts.err, has("2 measured iterations, which took 8 ms"));
  CHECK_THAT(run(trace.finish(), "summary").out, has("--benchmark"));
}

TEST_CASE("a tree shows CPU time that has no samples", "[trees]") {
  const std::string line = "calltree loaded-collect-net10 --focus 'Server GC thread'";
  const Document tree = json_of(line);
  REQUIRE(tree["totalSamples"] == 0);
  REQUIRE(real(tree["total"]) > 0);
  CHECK_THAT(run(line).out, has("[.NET Server GC thread]"));
  CHECK_THAT(run(line + " --caller-callee Missing").err, has("no frame matches 'Missing'"));
}

TEST_CASE("a whole name chooses its method, though a heavier one contains it", "[trees]") {
  ThrowingService service;
  service.throws(1, {service.serve, service.load});
  service.throws(5, {service.serve, service.trace.method("Web.BackupStore", "Load")});
  const std::string line = "calltree --stack-source exceptions --format json --caller-callee ";
  const Result whole = run(service.trace.finish(), line + "Store.Load()");
  CHECK(whole.json()["focus"]["inclusive"] == 1);
  CHECK(whole.err.empty());
  const Result part = run(service.trace.finish(), line + "Store.Load");
  CHECK(part.json()["focus"]["inclusive"] == 5);
  CHECK_THAT(part.err, has("matches 2 frames; the heaviest is shown"));
}

}  // namespace pvanalyze::test
