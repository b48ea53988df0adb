#include "live.h"

namespace pvanalyze::test {

TEST_CASE("a trigger saves a whole trace that says why, and leaves the process running", "[live]") {
  const Result result = live_run(R"(
    start
    pvanalyze collect -p $pid --profile cpu --trigger 'gc.heap>1GB' --trigger gen2 --after 0s -o t.nettrace
    kill -0 $pid; grep -q 'DotNETRuntime:0x[0-9a-f]*[13579bdf]:' said
    pvanalyze summary t.nettrace --strict | head -3 >&2
    pvanalyze info t.nettrace --strict --format json)");
  CHECK(result.json()["trigger"]["condition"] == "gen2");
  CHECK(real(result.json()["trigger"]["timeMs"]) == about(3.5, 0.1));
  CHECK_THAT(result.err, has("gen2 fired at 0.0 s: GC 3, of gen2") && has("Trigger"));
}

TEST_CASE("SIGUSR1 saves a trace each time, until the count is reached", "[live]") {
  const Result result = live_run(R"(
    start
    pvanalyze collect -p $pid --keep 10MB --after 0s --count 2 -o t.nettrace 2>messages &
    await Recording messages; kill -USR1 $!
    await 'Wrote t.1' messages; kill -USR1 $!; wait $!
    ls *.nettrace; grep -c '^session' said
    for n in 1 2; do pvanalyze info t.$n.nettrace --strict | grep -o SIGUSR1; done)");
  CHECK(result.out == "t.1.nettrace\nt.2.nettrace\n1\nSIGUSR1\nSIGUSR1\n");
}

TEST_CASE("if nothing fires, collect says so and saves what it has", "[live]") {
  const Result result = live_run(R"(
    start
    pvanalyze collect -p $pid --trigger 'gc.pause>1s' --duration 300ms -o t.nettrace
    pvanalyze info t.nettrace --strict --format json)");
  CHECK_THAT(result.err, has("no trigger fired"));
  CHECK(result.json()["trigger"].is_null());
}

TEST_CASE("the last part of a process that is killed is whole and has names, but passes no gate", "[live]") {
  const Result result = live_run(R"(
    start
    pvanalyze collect -p $pid --keep 1h --sampler runtime -o t.nettrace &
    await 'side session' said; sleep 0.3; kill -KILL $pid; wait $!
    fails 3 pvanalyze summary t.nettrace --fail-if 'gc.count>100000' >/dev/null
    pvanalyze cpustacks t.nettrace --stack-source threadtime --strict)");
  CHECK_THAT(result.out, has("Program.Main"));
  CHECK_THAT(result.err, has("died while it was recorded") && !has("truncated"));
}

TEST_CASE("a stopping event ends a recording at once", "[live]") {
  const Result result = live_run(R"(
    start
    stop_at() { pvanalyze collect -p $pid -o t.nettrace --stopping-event-provider-name Microsoft-Windows-DotNETRuntime "$@"; }
    fails 2 stop_at --stopping-event-event-name GC/Start --stopping-event-payload-filter Dept:1
    stop_at --stopping-event-event-name GC/Start --stopping-event-payload-filter Count:2,Depth:1
    pvanalyze info t.nettrace --strict --format json)");
  CHECK_THAT(result.err, has("the event has no field 'Dept', only [Count, Depth"));
  CHECK_THAT(text(result.json()["trigger"]["description"]), has("Count=2"));
}

TEST_CASE("a trigger that makes no sense is refused before anything is recorded", "[cli]") {
  for (const auto& [options, message] : std::vector<std::pair<std::string, std::string>>{
           {"--trigger gc.pause", "a shell needs quotes"},
           {"--trigger gc.pause>200", "needs a unit"},
           {"--trigger gc.pause<2s", "takes only >"},
           {"--trigger memory>3", "needs a size with its unit"},
           {"--trigger cpu<0", "can never hold"},
           {"--trigger latency>2s", "is none of"},
           {"--trigger counter:>1", "lacks the counter's name"},
           {"--trigger event=Mine", "needs a provider and an event"},
           {"--trigger event=Microsoft-Windows-DotNETRuntime/GC/Strat", "did you mean gc/start?"},
           {"--keep 30", "30s is a time, and 30MB a size"},
           {"--keep 1KB", "500KB or more"},
           {"--keep 30s --after 5", "--after needs a unit"},
           {"--after 5s", "--after needs --trigger or --keep"},
           {"--count 2", "--count needs --trigger or --keep"},
           {"--keep 30s --count 2 -o -", "several files"},
           {"--keep 30s --profile heap", "takes one snapshot"},
           {"--stopping-event-event-name A", "needs --stopping-event-provider-name"},
           {"--dry-run", "need --etw"},
           {"--etw", "only on Windows"}}) {
    const Result result = run("collect --socket absent " + options);
    CHECK(result.code == 1);
    CHECK_THAT(result.err, has(message));
  }
}

}  // namespace pvanalyze::test
