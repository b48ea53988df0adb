// Recordings of other runtimes and packagings. testdata/README.md says what their programs did.
#include "support/check.h"
#include "support/program.h"

namespace pvanalyze::test {

TEST_CASE("info and summary name the runtime", "[runtimes]") {
  for (const std::string command : {"info", "summary"}) {
    CAPTURE(command);
    CHECK(json_of(command + " cpu-net10")["runtimeKind"] == "CoreCLR");
    CHECK(json_of(command + " linux-cpu-net10 --process Shop")["runtimeKind"] == "CoreCLR");
    CHECK(json_of(command + " native-aot")["runtimeKind"] == "NativeAOT");
    CHECK(json_of(command + " mono-async")["runtimeKind"] == "Mono");
    CHECK(json_of(command + " mono-async")["runtimeVersion"] == "10.0.12");
    CHECK(json_of(command + " synthetic-no-events")["runtimeKind"].is_null());
  }
  CHECK(json_of("info native-aot")["cpuCount"].is_null());
  CHECK_THAT(run("summary mono-async").out, has("Mono 10.0.12") && !has("workstation"));
}

TEST_CASE("no recording is advised for what a runtime cannot give", "[runtimes]") {
  CHECK_THAT(run("jitstats native-aot").err, has("has no JIT") && !has("collect"));
  CHECK_THAT(run("jitstats native-aot --from 5").err, has("has no JIT") && !has("collect"));
  CHECK_THAT(run("gcstats mono-async").err, has("Mono") && !has("collect"));
  CHECK_THAT(run("exceptions mono-async").err, has("collect"));
  CHECK_THAT(text(row_with(json_of("info mono-async")["analyses"], "command", "datas")["hint"]),
             has("no DATAS"));
}

TEST_CASE("Mono's nested types are not taken for namespaces", "[runtimes]") {
  const std::string line = "cpustacks mono-async --stack-source threadtime --top 0";
  const std::string spaces = " " + column(json_of(line + " --group-by namespace")["items"], "name") + " ";
  CHECK_THAT(spaces, has(" Field ") && has(" System.Threading.Tasks ") && !has("Program") &&
                         !has("Tasks.Task") && !has("Builder"));
  const Document rows = json_of(line)["items"];
  CHECK(row_with(rows, "name", "M!Field.Program.<Main>d__6")["displayName"] == "Program.Main (async)");
  CHECK(row_with(rows, "name", "Heavy")["displayName"] == "Program.Heavy(int)");
  CHECK(row_with(rows, "name", "CompleteTimedOut")["displayName"] == "Task.DelayPromise.CompleteTimedOut()");
}

TEST_CASE("NativeAOT has offsets for frames and ids for types", "[runtimes]") {
  const Result cpu = run("cpustacks native-aot --stack-source threadtime --strict --top 0");
  CHECK(cpu.code == 0);
  CHECK_THAT(cpu.out, has("W+0x1829a8"));
  CHECK_THAT(cpu.err, has("NativeAOT") && !has("rundown"));
  const Document types = json_of("alloc native-aot --top 2")["allocations"];
  CHECK(column(types, "samples") == "751 100");
  CHECK(types[1]["count"] == 100);
  CHECK(real(types[1]["averageBytes"]) == within_percent(200'000, 0.1));
  CHECK_THAT(text(types[1]["name"]), has(") (large)"));
  CHECK_THAT(column(types, "name"), has("Type(0x") && !has("NULL"));
}

TEST_CASE("a managed thread id is not given as a TID", "[runtimes]") {
  const Document known = json_of("contention net11")["methods"][0]["owners"][0];
  CHECK(known["threadId"] == 4787);
  CHECK(known["managedThreadId"] == 1);
  const Document unknown = json_of("contention native-aot")["methods"][0]["owners"][0];
  CHECK(unknown["threadId"].is_null());
  CHECK(unknown["managedThreadId"] == 1);
  CHECK_THAT(run("contention native-aot").out, has("managed 1"));
  CHECK(json_of("contention locks-net10")["methods"][0]["owners"][0]["managedThreadId"].is_null());
}

TEST_CASE("a single-file program's throws are charged to their throwers", "[runtimes]") {
  CHECK(run("cpustacks single-file --stack-source exceptions --format folded").out ==
        "W!Field.Program.Main(class System.String[]);W!Field.Program.FailOften() 50\n"
        "W!Field.Program.Main(class System.String[]);W!Field.Program.FailSeldom() 7\n");
}

TEST_CASE("a real kernel recording charges events to the program", "[runtimes]") {
  const auto heaviest = [](const std::string& line) {
    return json_of("cpustacks " + line)["items"][0]["displayName"];
  };
  CHECK(heaviest("linux-mixed-net10 --process 40 --stack-source alloc") ==
        "Program.Churn(Order[], Random, int)");
  CHECK(heaviest("linux-locks-net10 --process 298 --stack-source contention") == "Program.Locks (lambda 0)");
  CHECK_THAT(run("cpustacks linux-mixed-net10 --process 40 --format folded").out,
             !has("Program::") && has("[truncated stack]"));
}

}  // namespace pvanalyze::test
