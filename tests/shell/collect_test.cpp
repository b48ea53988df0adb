#include "live.h"

namespace pvanalyze::test {

TEST_CASE("ps lists the processes that answer, and passes over stale sockets", "[live]") {
  const Result result = live_run(R"(
    start; kill -KILL $pid; wait $pid 2>/dev/null || true
    start; echo $pid >&2
    TMPDIR=$PWD pvanalyze ps 2>&1 | grep -q 'no .NET process has this TMPDIR'
    pvanalyze ps | grep -q "$pid  *Shop  *10.0.1 "
    pvanalyze ps --format json)");
  Document processes = result.json()["processes"];
  CHECK_THAT(text(processes[0]["socket"]), has("/dotnet-diagnostic-"));
  processes[0].erase("socket");
  CHECK(processes.dump() ==
        R"([{"processId":)" + std::to_string(std::stoi(result.err)) +
            R"(,"name":"Shop","commandLine":"/usr/bin/dotnet Shop.dll good","runtimeVersion":"10.0.1"}])");
}

TEST_CASE("collect writes a whole trace with the providers and the kernel's readings", "[live]") {
  const Result result = live_run(R"(
    start
    pvanalyze collect -p $pid --duration 00:00:00:0.3 --profile gc --providers 'Mine:0xF:Warning:a="1,2"' -o t.nettrace
    cat said >&2
    pvanalyze gcstats t.nettrace --strict | grep -q 'Total GCs:  *3'
    pvanalyze events t.nettrace --list --format json)");
  CHECK_THAT(
      result.err,
      has(R"(session of 256 MB with rundown Microsoft-Windows-DotNETRuntime:0x1:4: Mine:0xf:3:a="1,2")"));
  CHECK_THAT(result.err, has("\n  pvanalyze summary t.nettrace\n") && has("stopped"));
  CHECK_THAT(result.out, has("ProviderEnabled"));
#ifdef __linux__
  CHECK_THAT(result.out, has("ProcessCpu") && has("ThreadName"));
#endif
}

TEST_CASE("Enter, SIGINT and SIGTERM each end with a whole trace", "[live]") {
  const Result result = live_run(R"(
    start
    for signal in INT TERM; do
      pvanalyze collect --name shop -o $signal.nettrace 2>$signal &
      await Recording $signal; kill -$signal $!; wait $!
    done
    (await Recording enter; echo) | pvanalyze collect -p $pid 2>enter
    for trace in *.nettrace; do pvanalyze info $trace --strict >/dev/null; echo ${trace%%_*}; done)");
  CHECK(result.out == "INT.nettrace\nShop\nTERM.nettrace\n");
}

TEST_CASE("a recording that fails to start says why, and leaves an older file alone", "[live]") {
  for (const auto& [manner, message] :
       std::vector<std::pair<std::string, std::string>>{{"silent", "did not answer within 1 s"},
                                                        {"garbage", "not that of a .NET runtime"},
                                                        {"refusing", "could not start another session"},
                                                        {"mute", "did not answer within 1 s"},
                                                        {"junk", "what it sends is not a trace"}}) {
    const Result result = live_run("start " + manner + R"(
      echo older >t.nettrace
      fails 2 pvanalyze collect -p $pid --timeout 1s -o t.nettrace
      cat t.nettrace; ls -A)");
    CHECK(result.out == "older\nsaid\nt.nettrace\n");
    CHECK_THAT(result.err, has(message));
  }
}

TEST_CASE("a process that cannot be reached gets a message of its own", "[live]") {
  const Result result = live_run(R"(
    true & wait $!
    fails 2 pvanalyze collect -p $!
    sleep 30 &
    fails 2 pvanalyze collect -p $! --timeout 200ms
    DOTNET_EnableDiagnostics=0 bash -c 'echo up >off; exec sleep 30' &
    await up off
    fails 2 pvanalyze collect -p $!
    fails 2 pvanalyze collect --name Shop
    start; start
    fails 2 pvanalyze collect --name Shop)");
  CHECK_THAT(result.err, has("there is no such process") && has("it has no diagnostics socket in /tmp/pva."));
  CHECK_THAT(result.err, has("no .NET process has 'Shop'") && has("2 processes match 'Shop'"));
#ifdef __linux__
  CHECK_THAT(result.err, has("switched off by DOTNET_EnableDiagnostics=0"));
#endif
}

TEST_CASE("what was recorded stays when the stream ends badly", "[live]") {
  for (const auto& [manner, message] :
       std::vector<std::pair<std::string, std::string>>{{"cut", "died or closed"},
                                                        {"garbled", "not part of a trace"},
                                                        {"deaf", "did not answer the request to stop"}}) {
    const Result result = live_run("start " + manner + R"(
      pvanalyze collect -p $pid --duration 1s --timeout 2s -o t.nettrace
      pvanalyze info t.nettrace --format json 2>/dev/null)");
    CHECK_THAT(result.err, has(message));
    CHECK(column(result.json()["warnings"], "code") == "truncated");
  }
}

TEST_CASE("what was recorded stays when the disk fills or collect is killed", "[live]") {
  const Result result = live_run(R"(
    replay gc-net10
    (ulimit -f 60; fails 2 pvanalyze collect -p $pid -o full.nettrace)
    await stopped said
    pvanalyze info full.nettrace >/dev/null
    start
    pvanalyze collect -p $pid -o killed.nettrace &
    until pvanalyze gcstats killed.nettrace 2>/dev/null | grep -q 'GCs:  *3'; do sleep 0.05; done
    kill -KILL $!; wait $! 2>/dev/null || true
    kill -0 $pid
    pvanalyze gcstats killed.nettrace --format json)");
  CHECK_THAT(result.err, has("recorded until then are kept"));
  CHECK(result.json()[0]["totalGCs"] == 3);
}

TEST_CASE("a program is recorded from its start, and keeps its streams and its exit code", "[live]") {
  const Result result = live_run(R"(
    pvanalyze collect --profile gc -o a.nettrace -- pvanalyze_stand_in brief
    fails 7 pvanalyze collect --exit-code -o b.nettrace -- pvanalyze_stand_in brief >/dev/null
    pvanalyze info a.nettrace --strict >/dev/null
    ls -A $TMPDIR)");
  CHECK(result.out ==
        "set DOTNET_DiagnosticPorts\nsession of 256 MB with rundown "
        "Microsoft-Windows-DotNETRuntime:0x1:4:\nrunning\n");
  CHECK_THAT(result.err, has("The program exited with code 7."));
}

TEST_CASE("the SDK is resumed, and the program that it runs is recorded", "[live]") {
  const Result result = live_run(R"(
    pvanalyze collect --duration 200ms -o t.nettrace -- pvanalyze_stand_in sdk 'pvanalyze_stand_in good'
    pvanalyze info t.nettrace --strict >/dev/null)");
  CHECK_THAT(result.err, has("Recording Shop") && has("was asked to end"));
  CHECK_THAT(result.out, has("running\nstopped\n"));
}

TEST_CASE("no program is left suspended", "[live]") {
  const Result result = live_run(R"(
    # One that starts after collect was killed.
    mkfifo go
    pvanalyze collect -o t.nettrace -- bash -c 'echo waiting; read <go; exec pvanalyze_stand_in brief' >said &
    await waiting said; kill -KILL $!; wait $! 2>/dev/null || true
    echo >go; await running said
    # One whose recording fails.
    fails 2 pvanalyze collect -o t.nettrace -- bash -c 'echo $$ >id; exec pvanalyze_stand_in refusing'
    fails 1 kill -0 $(cat id) 2>/dev/null
    fails 2 pvanalyze collect -o t.nettrace -- ./absent
    fails 2 pvanalyze collect -o t.nettrace -- true
    fails 2 pvanalyze collect -o t.nettrace --timeout 300ms -- sleep 30
    [[ ! -e t.nettrace ]])");
  CHECK_THAT(result.err,
             has("cannot start './absent'") && has("ended with code 0 before a .NET program started"));
  CHECK_THAT(result.err, has("started no .NET runtime within 0.3 s"));
}

TEST_CASE("what could harm a runtime is refused before anything is opened", "[live]") {
  for (const auto& [options, message] : std::vector<std::pair<std::string, std::string>>{
           {"--buffersize 0", "--buffersize takes 1 to 4096"},
           {"--buffersize 4294967296", "--buffersize takes 1 to 4096"},
           {"--providers A:1:9", "a level from 0 to 5"},
           {"--providers A:xyz", "hexadecimal"},
           {"--providers :1:5", "lacks a provider's name"},
           {"--providers " + std::string(40'000, 'A'), "a runtime accepts 65535"},
           {"--profile none", "nothing to record"},
           {"--profile heap", "has no heap yet"},
           {"--duration 1:30", "--duration takes a time"},
           {"--duration 30", "30s is in seconds, and 30ms in milliseconds"},
           {"--timeout 1.5", "--timeout needs a unit"},
           {"--providers A;B", "joins providers with commas"},
           {"--providers A:1:5;B:1:5", "joins providers with commas"},
           {"--providers A:1:5:k=v;B:1:5:k=w", "joins providers with commas"},
           {"-p 0", "'0' is none"},
           {"-o -", "would mix"}}) {
    const Result result = run("collect " + options + " -- ./absent");
    CHECK(result.code == 1);
    CHECK_THAT(result.err, has(message));
  }
  CHECK_THAT(run("collect").err, has("the process is missing"));
}

TEST_CASE("the examples in the live commands' help are accepted", "[live][docs]") {
  const Result result = live_run(R"(
    printf '#!/bin/sh\nexec pvanalyze_stand_in brief\n' >dotnet; chmod +x dotnet
    start
    for command in ps collect monitor; do
      pvanalyze $command --help | sed -n '/^Examples:/,/^$/p' | grep '^  pvanalyze' | sed "s/1234/$pid/"
    done >examples
    PATH=$PWD:$PATH bash -e examples >/dev/null
    wc -l <examples)");
  CHECK(std::stoi(result.out) >= 6);
}

}  // namespace pvanalyze::test
