#include "pvanalyze/symbols/frame_name.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

double running_ms(const RuntimeTrace& trace) {
  return real(json_of(trace.finish(), "cpustacks")["totalCpuTimeMs"]);
}

std::string folded(const RuntimeTrace& trace, const std::string& options = {}) {
  return run(trace.finish(), "cpustacks --format folded " + options).out;
}

}  // namespace

TEST_CASE("a sample weighs the real time since the round before up to a cap", "[cpu]") {
  RuntimeTrace trace;
  const Stack work{trace.method("App.Job", "Work")};
  for (const double ms : {10.0, 12.0, 14.0, 16.0, 26.0}) trace.sample(ms, 1, work);
  CHECK(running_ms(trace) == 2 + 2 + 2 + 2 + 10);
  trace.sample(5000, 1, work);
  CHECK(running_ms(trace) == 18 + 20 * 2);
  CHECK(json_of(trace.finish(), "cpustacks --from 20 --to 30")["totalCpuTimeMs"] == 10);
}

TEST_CASE("a thread that misses rounds gets the weights of those it is in", "[cpu]") {
  RuntimeTrace trace;
  const Stack work{trace.method("App.Job", "Work")};
  for (const double ms : {1.0, 2.0, 4.0, 7.0, 11.0}) trace.sample(ms, 1, work);
  for (const double ms : {2.0, 11.0}) trace.sample(ms, 2, work);
  CHECK(json_of(trace.finish(), "cpustacks --tid 2")["totalCpuTimeMs"] == 1 + 4);
}

TEST_CASE("the top of a stack tells running from waiting", "[cpu]") {
  const auto runs = [](const std::vector<std::pair<std::string, std::string>>& frames, bool managed) {
    RuntimeTrace trace;
    Stack stack;
    for (const auto& [type, name] : frames) stack.push_back(trace.method(type, name));
    trace.sample(1, 1, stack, managed);
    return running_ms(trace) > 0;
  };
  const std::pair<std::string, std::string> receive{"System.Net.Sockets.SocketPal", "SysReceive"};
  CHECK(runs({{"App.Job", "Work"}}, false));
  CHECK_FALSE(runs({{"System.Threading.Thread", "Sleep"}}, true));
  CHECK_FALSE(
      runs({{"dynamicClass", "IL_STUB_PInvoke"}, {"Interop+Sys", "Poll"}, {"App.Job", "Work"}}, false));
  CHECK_FALSE(runs({{"System.Threading.Monitor", "Enter"}}, false));
  CHECK(runs({{"System.Threading.Monitor", "Enter"}}, true));
  CHECK(runs({{"App.Job", "Callback"}, {"System.Threading.Monitor", "Wait"}}, false));
  CHECK(runs({{"System.Threading.Thread", "PollGC"}, {"System.Threading.Monitor", "Wait"}}, false));
  CHECK(runs({receive, {"System.Net.Sockets.Socket", "ReceiveAsync"}}, false));
  CHECK_FALSE(runs({receive, {"System.Net.Sockets.Socket", "Receive"}}, false));
}

TEST_CASE("a thread waits during contention until it stops or moves", "[cpu]") {
  RuntimeTrace trace;
  const Stack locked{trace.method("App.Job", "Locked")};
  trace.samples(1, 3, 1, {trace.method("App.Job", "Before")});
  trace.samples(3, 11, 1, locked, false);
  trace.begin_wait(2.5, 1, 0x70, 2, locked);
  CHECK(running_ms(trace) == 2);
  SECTION("by the event") {
    trace.end_wait(10.5, 1);
  }
  SECTION("with that event lost") {}
  trace.samples(11, 14, 1, {trace.method("App.Job", "Free")}, false);
  CHECK(running_ms(trace) == 5);
}

TEST_CASE("a thread that stays put outside managed code gets a note", "[cpu]") {
  RuntimeTrace trace;
  trace.samples(0, 90, 1, {trace.method("App.Native", "Call")}, false);
  CHECK_THAT(run(trace.finish(), "cpustacks").err, has("Native.Call() stayed at one place"));
}

TEST_CASE("recursion counts once and threads are merged", "[cpu]") {
  RuntimeTrace trace;
  const uint64_t descend = trace.method("App.Tree", "Descend");
  const uint64_t leaf = trace.method("App.Tree", "Leaf");
  trace.samples(0, 10, 1, {leaf, descend, descend, descend});
  trace.samples(0, 10, 2, {descend});
  const Document rows = json_of(trace.finish(), "cpustacks")["items"];
  CHECK(column(rows, "name") == "App!App.Tree.Descend() App!App.Tree.Leaf()");
  CHECK(column(rows, "inclusiveMs") == "20 10");
  CHECK(json_of(trace.finish(), "cpustacks --tid 2")["totalCpuTimeMs"] == 10);
  CHECK(column(json_of(trace.finish(), "calltree --by-thread")["nodes"], "name") == "Thread (1) Thread (2)");
  const Document callers = json_of(trace.finish(), "calltree --caller-callee Descend")["callers"];
  CHECK(column(callers, "inclusiveMs") == "10");
}

TEST_CASE("an address is named by what lay there at the time", "[cpu]") {
  RuntimeTrace trace;
  trace.load(0, 0x5000, "First");
  trace.samples(1, 4, 1, {0x5010});
  SECTION("after an unload") {
    trace.unload(3.2, 0x5000, "First");
  }
  SECTION("after a load over it") {}
  trace.load(3.5, 0x5000, "Second");
  trace.load(3.5, 0x7000, "Second");  // a higher tier of it
  trace.samples(4, 6, 1, {0x5010});
  trace.samples(6, 8, 1, {0x7010});
  CHECK(folded(trace) == "ManagedModule!App.Emitted.Second() 4000\nManagedModule!App.Emitted.First() 3000\n");
}

TEST_CASE("a stack of 100 frames is marked as cut off", "[cpu]") {
  RuntimeTrace trace;
  const uint64_t frame = trace.method("App.Tree", "Descend");
  trace.samples(0, 2, 1, Stack(100, frame));
  trace.samples(2, 3, 1, Stack(99, frame));
  CHECK(column(json_of(trace.finish(), "calltree")["nodes"], "name") ==
        "[truncated stack] App!App.Tree.Descend()");
}

TEST_CASE("focus keeps stacks and hide folds frames into their callers", "[cpu]") {
  RuntimeTrace trace;
  const uint64_t main = trace.method("P", "Main");
  trace.samples(0, 3, 1, {trace.method("Lib", "Sort"), trace.method("P", "Rank"), main});
  trace.samples(3, 4, 1, {trace.method("P", "Print;Page"), main});
  CHECK(folded(trace, "--focus p\\.rank --hide ^App!Lib") == "App!P.Main();App!P.Rank() 3000\n");
  CHECK(folded(trace, "--focus Print") == "App!P.Main();App!P.Print:Page() 1000\n");
  CHECK(folded(trace, "--hide Rank --hide Print|Sort") == "App!P.Main() 4000\n");
}

TEST_CASE("the hot path stops where no callee has most of the time", "[cpu]") {
  RuntimeTrace trace;
  const uint64_t main = trace.method("P", "Main");
  const uint64_t loop = trace.method("P", "Loop");
  trace.samples(0, 6, 1, {trace.method("P", "Deeper"), trace.method("P", "A"), loop, main});
  trace.samples(6, 10, 1, {trace.method("P", "B"), loop, main});
  const Document split =
      json_of(trace.finish(), "calltree --hot-path")["nodes"][0]["children"][0]["children"];
  CHECK(column(split, "name") == "App!P.A() App!P.B()");
  CHECK(column(split, "children") == "null null");
}

}  // namespace pvanalyze::test
