#include "pvanalyze/schema/collector/collector_events.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

// One GC with this pause, and no exception.
Buffer run_that_paused(double pause_ms) {
  RuntimeTrace trace;
  trace.blocking_gc(1, 0, 0, pause_ms);
  trace.process_info(1000, "app");
  return trace.finish();
}

// The first trace is BASE, the last NEW, and those between are more baselines.
Result diff_of(const std::vector<Buffer>& traces, const std::string& options) {
  const Scratch folder;
  std::string line = "diff " + folder.quoted("0") + " " + folder.quoted(std::to_string(traces.size() - 1));
  for (size_t index = 0; index < traces.size(); ++index) {
    folder.put(std::to_string(index), traces[index]);
    if (index > 0 && index + 1 < traces.size()) line += " --base " + folder.quoted(std::to_string(index));
  }
  return run(line + " " + options);
}

}  // namespace

TEST_CASE("a missing metric fails a gate, and the failure names the way out", "[gates]") {
  const std::vector<Buffer> quiet{run_that_paused(10), run_that_paused(10)};
  const Result failed = diff_of(quiet, "--fail-if exceptions.count>0");
  CHECK(failed.code == 3);
  CHECK_THAT(failed.err, has("--missing-is-zero"));
  CHECK(diff_of(quiet, "--fail-if exceptions.count>0 --missing-is-zero").code == 0);
  CHECK(run("diff gc-net10 exceptions-net10 --fail-if exceptions.count>0 --missing-is-zero").code == 3);
}

TEST_CASE("a gate does not pass on what an incomplete trace lacks", "[gates]") {
  const Result cut = run("summary killed-net10 --fail-if gc.pause.max>100s");
  CHECK(cut.code == 3);
  CHECK_THAT(cut.err, has("incomplete: it has the warning truncated") && has("--allow-incomplete"));
  CHECK(run("summary killed-net10 --fail-if gc.pause.max>100s --allow-incomplete").code == 0);
  CHECK(run("summary killed-net10 --fail-if gc.count>0 --allow-incomplete").code == 3);
  CHECK(run("diff gc-net10 killed-net10 --fail-if gc.count>+100000").code == 3);
  CHECK(run("diff killed-net10 gc-net10 --fail-if gc.pause.max>+100s").code == 3);
}

TEST_CASE("a gate passes where no missing event could fail it", "[gates]") {
  CHECK(run("summary killed-net10 --fail-if gc.count<1").code == 0);
  CHECK(run("diff killed-net10 gc-net10 --fail-if gc.count>+100000").code == 0);
  CHECK(run("diff killed-net10 gc-net10 --fail-if gc.pause.max>100s").code == 0);
  CHECK(run("summary lost-events-net10 --fail-if duration>1h").code == 0);
  CHECK(run("summary lost-events-net10 --fail-if gc.count>100000 --missing-is-zero").code == 3);
  CHECK(run("summary no-rundown-net10 --fail-if cpu.time>1h").code == 0);
}

TEST_CASE("a limit without a sign is judged on the new trace alone", "[gates]") {
  CHECK(run("diff gc-net10 exceptions-net10 --fail-if exceptions.count>1000").code == 0);
  CHECK(run("diff gc-net10 exceptions-net10 --fail-if exceptions.count>100").code == 3);
  CHECK(run("diff gc-net10 exceptions-net10 --fail-if exceptions.count>+1000").code == 3);
}

TEST_CASE("tests joined by and must all hold", "[gates]") {
  const std::string both = "--fail-if 'gc.pause>+10% AND gc.pause > +50ms'";
  CHECK(diff_of({run_that_paused(10), run_that_paused(30)}, both).code == 0);
  CHECK(diff_of({run_that_paused(800), run_that_paused(860)}, both).code == 0);
  CHECK(diff_of({run_that_paused(10), run_that_paused(70)}, both).code == 3);
  CHECK(run("summary gc-net10 --fail-if 'exceptions.count>0 and gc.count>1000'").code == 0);
  CHECK(run("summary gc-net10 --fail-if 'gc.count>1 and'").code == 1);
}

TEST_CASE("several baselines count by their median, and show their spread", "[gates]") {
  const std::vector<Buffer> runs{run_that_paused(10), run_that_paused(90), run_that_paused(20),
                                 run_that_paused(25)};
  const Document pause = row_with(diff_of(runs, "--format json").json()["metrics"], "name", "gc.pause");
  CHECK(real(pause["base"]) == about(20));
  CHECK(real(pause["baseMin"]) == about(10));
  CHECK(real(pause["baseMax"]) == about(90));
  CHECK_THAT(diff_of(runs, "").out, has("the median of 3 traces") && has("400.0%"));
  CHECK(diff_of(runs, "--fail-if gc.pause>+30%").code == 0);
  CHECK(diff_of(runs, "--fail-if gc.pause>+20%").code == 3);
}

TEST_CASE("summary tests one trace against fixed limits", "[gates]") {
  CHECK(run(run_that_paused(45), "summary --fail-if gc.pause.max>50ms").code == 0);
  const Result failed = run(run_that_paused(55), "summary --fail-if gc.pause.max>50ms --format json");
  CHECK(failed.code == 3);
  CHECK(failed.json()["gates"][0]["evidence"] == "gc.pause.max is 55.0 ms");
  CHECK_THAT(run("summary gc-net10 --fail-if gc.pause>+10%").err, has("use diff"));
}

TEST_CASE("what was switched on and never happened is zero", "[gates]") {
  using collector::ProviderEnabled;
  RuntimeTrace trace;
  const TypeSpec stored{std::string(collector::provider_name), 4, 1, std::string(ProviderEnabled::name)};
  Payload payload;
  payload.raw(collector::payload_of(ProviderEnabled{{}, runtime_provider, 0x8001, 4, ""}));
  trace.event(stored, 0, 1, payload);
  trace.process_info(1000, "app");
  const Buffer file = trace.finish();

  const Document summary = json_of(file, "summary");
  CHECK(summary["metrics"]["exceptions.count"] == 0);
  CHECK(summary["metrics"]["gc.pause.max"].is_null());
  CHECK(summary["metrics"]["alloc.bytes"].is_null());
  CHECK_THAT(summary["noneHappened"].dump(), has("exceptions") && !has("allocations"));
  CHECK(run(file, "summary --fail-if exceptions.count>0 --fail-if gc.pause.max>1ms").code == 0);
  CHECK(run(file, "summary --fail-if alloc.bytes>1MB").code == 3);
}

TEST_CASE("a window after the end of a trace passes no gate", "[gates]") {
  const Buffer trace = run_that_paused(10);
  CHECK(run(trace, "summary --from 500 --fail-if gc.count>0").code == 0);
  CHECK(run(trace, "summary --from 2s --fail-if gc.count>0").code == 3);
  CHECK(json_of(trace, "summary --from 2s")["metrics"]["gc.pause"].is_null());

  RuntimeTrace longer;
  longer.blocking_gc(1, 0, 2500, 2510);
  const Result result = diff_of({longer.finish(), trace}, "--from 2s --fail-if gc.pause>+10%");
  CHECK(result.code == 3);
  CHECK_THAT(result.err, has("missing from the new trace") && has("1: none in this window") &&
                             !has("0: none in this window"));
}

TEST_CASE("the summary's page shows its gates", "[gates]") {
  CHECK_THAT(run(run_that_paused(55), "summary --format html --fail-if gc.pause.max>50ms").out,
             has("<dt>FAIL</dt><dd>gc.pause.max&gt;50ms: gc.pause.max is 55.0 ms"));
}

}  // namespace pvanalyze::test
