// `collect --etw`, against tools/wpr_stand_in.cpp.
#include <set>

#include "live.h"
#include "pvanalyze/record/wpr/session.h"

namespace pvanalyze::test {
namespace {

// No script may leave a recording running, or anything in the temporary folder.
Result etw_run(const std::string& script) {
  return live_run(R"(
    cp $DATA/synthetic-machine.etl saved.etl
    etw() { pvanalyze collect --etw --wpr pvanalyze_wpr_stand_in "$@"; }
  )" + script + R"(
    [[ -z $(ls | grep running) && -z $(ls $TMPDIR | grep pvanalyze) ]])");
}

std::set<std::string> values_after(const std::string& xml, const std::string& start) {
  std::set<std::string> values;
  for (size_t at = xml.find(start); at != std::string::npos; at = xml.find(start, at + 1))
    values.insert(xml.substr(at + start.size(), xml.find('"', at + start.size()) - at - start.size()));
  return values;
}

}  // namespace

TEST_CASE("collect --etw starts and saves one recording of its own name", "[live]") {
  const Result result = etw_run(R"(
    echo earlier >t.etl
    etw -o t.etl -- sh -c 'ls *.running >/dev/null'
    cmp t.etl saved.etl; cat t.old.etl; ls -l t.etl | cut -c1-10
    sed 's/.* //' calls | uniq | wc -l | tr -d ' '
    sed 's#/[^ ]*/##; s# /[^ ]*##; s/ pvanalyze_.*//' calls)");
  CHECK(result.out ==
        "earlier\n-rw-------\n1\n"
        "-start pvanalyze.wprp!pvanalyze.Verbose -filemode -recordtempto -instancename\n"
        "-stop pvanalyze.etl -skipPdbGen -instancename\n");
  CHECK_THAT(result.err, has("-cancel -instancename pvanalyze_") && has("The program exited with code 0") &&
                             !has("warning"));
}

TEST_CASE("collect --etw saves on a signal, and warns of a trace without samples or names", "[live]") {
  const Result result = etw_run(R"(
    echo nothing >saved.etl
    pvanalyze collect --etw --wpr pvanalyze_wpr_stand_in 2>messages &
    await Recording messages; kill $!; wait $!
    cat machine_*.etl messages)");
  CHECK_THAT(result.out, has("nothing\n") && has("has no CPU samples") && has("names no .NET method"));
}

TEST_CASE("collect --etw keeps a ring in memory, and saves it for each trigger", "[live]") {
  const Result result = etw_run(R"(
    start
    pvanalyze collect --etw --wpr pvanalyze_wpr_stand_in -p $pid --keep 300MiB --trigger gen2 --after 0s --count 2 -o t.etl 2>messages &
    await 'Wrote t.1.etl' messages; kill -USR1 $!; wait $!
    cmp t.1.etl t.2.etl; fails 1 grep -q filemode calls
    cut -d' ' -f1 calls; grep -m1 -o 'Buffers Value="[0-9]*' last.wprp)");
  CHECK(result.out == "-start\n-stop\n-start\n-stop\nBuffers Value=\"200\n");
}

TEST_CASE("each failure of wpr has a message of its own, and leaves nothing recording", "[live]") {
  std::set<std::string> messages;
  for (const std::string failure :
       {"-start 0xc5585011", "-start 0xc5583001", "-start 0xc5583014", "-start 0x800705aa",
        "-start 0x80070008", "-stop 0xc5583000", "-stop 0x80010106", "-stop 0x12345678"}) {
    const Result result = etw_run("echo " + failure + R"( >failure
      echo earlier >t.etl; fails 2 etw --duration 10ms -o t.etl; cat t.etl; tail -1 calls | cut -d' ' -f1)");
    const std::string message =
        record::wpr::explain_failure(static_cast<uint32_t>(std::stoul(failure.substr(6), nullptr, 16)));
    CHECK(result.out == "earlier\n-cancel\n");
    CHECK_THAT(result.err, has(message) && has("The stand-in refuses."));
    CHECK(message.starts_with("its code is") == failure.ends_with("12345678"));
    CHECK(messages.insert(message).second);
  }
}

TEST_CASE("a program that cannot be started leaves nothing recording", "[live]") {
  CHECK_THAT(etw_run("fails 2 etw -- ./absent").err, has("cannot start './absent'"));
}

TEST_CASE("the profile for wpr refers only to what it defines, and has what was asked for", "[cli]") {
  const Result result = run("collect --etw --dry-run --profile default --providers My&Own:0xF:3");
  REQUIRE(result.code == 0);
  const std::set<std::string> defined = values_after(result.out, " Id=\"");
  for (const char* const reference : {"CollectorId Value=\"", "ProviderId Value=\"", " Base=\""}) {
    const std::set<std::string> used = values_after(result.out, reference);
    CHECK((!used.empty() && std::includes(defined.begin(), defined.end(), used.begin(), used.end())));
  }
  CHECK_THAT(result.out,
             has("\"SampledProfile\"") && has("\"CSwitch\"") && has("\"FileIO\"") && has("\"DiskIO\""));
  CHECK_THAT(result.out, has(R"(Name="*My&amp;Own" Level="3")") && has("wpr.exe -stop pvanalyze.etl"));
  CHECK_THAT(run("collect --etw --dry-run --profile gc").out, !has("SampledProfile"));
}

}  // namespace pvanalyze::test
