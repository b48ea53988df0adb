// What `collect` and `monitor` must never do to a file, to a process, or to a user who wants them to end.
#include "live.h"

namespace pvanalyze::test {

TEST_CASE("an earlier recording is kept, and a new one is its owner's alone", "[live]") {
  const Result result = live_run(R"(
    start; umask 0
    for command in 'collect -o' 'monitor --save'; do
      echo "before $command" >t.nettrace; chmod 644 t.nettrace
      pvanalyze $command t.nettrace -p $pid --duration 100ms >/dev/null
      cat t.old.nettrace; ls -l t.nettrace | cut -c1-10
    done
    ln -s t.nettrace link; pvanalyze collect -o link -p $pid --duration 100ms
    [[ -L link ]]; pvanalyze info t.old.nettrace --strict >/dev/null
    if [[ $EUID == 0 ]]; then
      SUDO_UID=1234 SUDO_GID=4321 pvanalyze collect -o sudo.nettrace -p $pid --duration 100ms
      ls -ln sudo.nettrace | grep -q ' 1234  *4321 '
    fi)");
  CHECK(result.out == "before collect -o\n-rw-------\nbefore monitor --save\n-rw-------\n");
  CHECK_THAT(result.err, has("the earlier t.nettrace is kept as t.old.nettrace"));
}

TEST_CASE("recordings that begin in the same second get a name each", "[live]") {
  const Result result = live_run(R"(
    for _ in 1 2 3 4; do start; pids+=($pid); done
    for pid in ${pids[@]}; do pvanalyze collect -p $pid --duration 200ms & collectors+=($!); done
    wait ${collectors[@]}
    for trace in *.nettrace; do pvanalyze info $trace --strict >/dev/null; echo whole; done; ls | grep -c old || true)");
  CHECK(result.out == "whole\nwhole\nwhole\nwhole\n0\n");
}

TEST_CASE("messages never land in a trace", "[live]") {
  const Result result = live_run(R"(
    start
    pvanalyze collect -p $pid --duration 100ms -o a.nettrace 2>&-
    pvanalyze collect -p $pid --duration 100ms -o b.nettrace <&- >&- 2>&-
    pvanalyze collect -o c.nettrace -- pvanalyze_stand_in brief >&- 2>&- || true
    fails 2 pvanalyze monitor -p $pid --duration 2s --save d.nettrace >&-
    for trace in a b d; do pvanalyze info $trace.nettrace --strict >/dev/null; done
    fails 1 grep -qs running c.nettrace
    fails 1 pvanalyze collect -p $pid -o - >mixed 2>&1
    cat mixed)");
  CHECK_THAT(result.out, has("would mix the trace with the messages"));
}

TEST_CASE("monitor shows its output file while it runs", "[live]") {
  CHECK(live_run(R"(
    start
    pvanalyze monitor -p $pid -o lines &
    await ' 3   2 blocking' lines; kill -0 $!; echo shown)")
            .out == "shown\n");
}

TEST_CASE("a runtime that waits is resumed, though nothing shows that it waits", "[live]") {
  CHECK_THAT(live_run(R"(
    pvanalyze_stand_in suspended >said &
    pvanalyze collect -p $! --duration 100ms -o t.nettrace
    cat said)")
                 .out,
             has("running"));
}

TEST_CASE("two processes with one PID are both listed, and neither is taken for the other", "[live]") {
  const Result result = live_run(R"(
    start contained 111; start contained 222
    fails 2 pvanalyze collect -p 1
    pvanalyze collect --socket $TMPDIR/dotnet-diagnostic-1-222-socket --duration 100ms -o t.nettrace
    grep -q stopped said
    pvanalyze monitor --all --duration 1s --save m.nettrace >/dev/null
    ls m.1.nettrace m.1_2.nettrace >&2
    pvanalyze ps --format json)");
  CHECK(column(result.json()["processes"], "processId") == "1 1");
  CHECK_THAT(result.err, has("2 processes have the PID 1") && has("-1-111-socket  /usr/bin/dotnet"));
}

TEST_CASE("a TMPDIR that is too long for a socket is named as the cause", "[live]") {
  const Result result = live_run(R"(
    export TMPDIR=$TMPDIR/$(printf '%0100d' 0); mkdir $TMPDIR; trap 'kill $!; rm -r ${TMPDIR%/*}' EXIT
    sleep 30 &
    fails 2 pvanalyze collect -p $! --timeout 200ms
    pvanalyze ps)");
  CHECK_THAT(result.err,
             has("no diagnostics socket: its TMPDIR has 116 characters") && has("hint: TMPDIR has 116"));
}

TEST_CASE("a peer that drips bytes holds collect neither past --timeout nor past a signal", "[live]") {
  const Result result = live_run(R"(
    start slow
    fails 2 pvanalyze collect -p $pid --timeout 500ms -o t.nettrace
    start slow
    pvanalyze collect -p $pid --timeout 1h -o t.nettrace &
    await session said; kill $!; fails 2 wait $!
    start dripping
    pvanalyze collect -p $pid --duration 100ms --timeout 1s -o t.nettrace)");
  CHECK_THAT(result.err, has("did not answer within 0.5 s") && has("was interrupted") &&
                             has("did not answer the request to stop"));
}

TEST_CASE("a second signal ends collect though nobody reads its output", "[live]") {
  CHECK_THAT(live_run(R"(
    replay gc-net10; mkfifo full; exec 3<>full
    pvanalyze collect -p $pid -o - >full &
    await session said
    while kill $! 2>/dev/null; do sleep 0.4; done
    fails 2 wait $!)")
                 .err,
             has("its reader takes no more"));
}

TEST_CASE("a started program's end is stored, unless collect asked for it", "[live]") {
  const Result result = live_run(R"(
    pvanalyze collect -o failed.nettrace -- sh -c 'echo $VSTEST_TESTHOST_SHUTDOWN_TIMEOUT >&2; pvanalyze_stand_in brief' >/dev/null
    pvanalyze monitor --save watched.nettrace -- pvanalyze_stand_in brief >/dev/null
    pvanalyze collect -o asked.nettrace --duration 100ms -- pvanalyze_stand_in good >/dev/null
    for trace in failed watched asked; do
      pvanalyze events $trace.nettrace --type ProgramEnded --strict --wide | grep -o 'Cause=.*' || echo none
    done
    fails 3 pvanalyze summary failed.nettrace --fail-if 'gc.count>100' >/dev/null
    pvanalyze summary asked.nettrace --fail-if 'gc.count>100' >/dev/null)");
  CHECK(result.out == "Cause=0, Code=7\nCause=0, Code=7\nnone\n");
  CHECK_THAT(result.err, has("60000\n") && has("the program exited with code 7"));
}

#if defined(__linux__) && !defined(PVANALYZE_SANITIZED)
TEST_CASE("a heap snapshot is refused without the memory for it, and else gets a buffer that fits",
          "[live]") {
  const Result result = live_run(R"(
    (ulimit -d 24000; exec pvanalyze_stand_in >said) & await running said
    fails 2 pvanalyze collect -p $! --profile heap -o t.nettrace
    [[ $(cat said) == running && ! -e t.nettrace ]]
    pvanalyze collect -p $! --profile heap --force -o t.nettrace
    cat said)");
  CHECK_THAT(result.err, has("its 'ulimit -d' of 24.58 MB leaves"));
  CHECK(std::stoi(result.out.substr(result.out.find("session of ") + 11)) <= 18);
  CHECK_THAT(result.out, has("DotNETRuntime:0x1180001:5:\nside session of 1 MB"));
}

TEST_CASE("a thread that cannot be started is an error", "[live]") {
  const Result result = live_run(R"(
    start
    ulimit -s 4000000 -v 3000000  # A thread's stack then does not fit.
    pvanalyze ps | grep -q Shop
    fails 2 pvanalyze collect -p $pid -o t.nettrace
    fails 2 pvanalyze monitor --all
    fails 2 pvanalyze collect -o t.nettrace -- pvanalyze_stand_in)");
  CHECK_THAT(result.err, has("cannot start a thread"));
}
#endif

}  // namespace pvanalyze::test
