// What a result suggests or leaves unsaid must fit the trace and the window that it is about.
#include <string>

#include "pvanalyze/cli/run.h"
#include "pvanalyze/schema/collector/collector_events.h"
#include "pvanalyze/sources/open.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

// The command of the first finding, for a trace that was given as `path`.
std::string first_suggestion(const std::string& path) {
  const Opener open = [](const std::string& /*path*/, const std::string& entry) {
    return open_path(testdata("locks-net10"), entry);
  };
  std::string out;
  const Console console{[&out](std::string_view part) { out += part; }, [](std::string_view /*part*/) {}};
  cli::run({"summary", "--format", "json", "--", path}, console, open);
  return text(Document::parse(out)["findings"].at(0)["nextCommand"]);
}

}  // namespace

TEST_CASE("a suggested command names its trace so that it can be run", "[advice]") {
  CHECK(first_suggestion("my trace") == "pvanalyze contention 'my trace' --stacks");
  CHECK(first_suggestion("-new.nettrace") == "pvanalyze contention ./-new.nettrace --stacks");
#ifndef _WIN32
  CHECK(first_suggestion("/dev/fd/63") == "pvanalyze contention TRACE --stacks");
#endif
}

TEST_CASE("a timeline does not pass off the time after a trace as quiet", "[advice]") {
  RuntimeTrace story;
  story.blocking_gc(1, 0, 10, 20);
  story.process_info(100, "app");
  const Buffer trace = story.finish();
  const std::string line = "timeline --lanes gc --format text ";
  CHECK(run(trace, line + "--to 101").err.empty());
  CHECK_THAT(run(trace, line + "--to 1s").err, has("the trace ends at 100.0 ms"));
  const Result after = run(trace, line + "--from 1s");
  CHECK(after.out.empty());
  CHECK_THAT(after.err, has("none in this window"));
}

TEST_CASE("a list of the GCs of several processes says whose each is", "[advice]") {
  RuntimeTrace story({.version = Version::v6});
  story.switch_to(4321);
  story.blocking_gc(1, 0, 10, 20);
  CHECK_THAT(run(story.finish(), "gcstats --timeline").out, !has("PID"));
  story.switch_to(8765);
  story.blocking_gc(1, 0, 30, 60);
  CHECK_THAT(run(story.finish(), "gcstats --longest 1").out, has("PID\n") && has("8765\n"));
}

TEST_CASE("requests speaks of a full thread pool only if that was in its window", "[advice]") {
  const std::string trace = "clinic-busy-net10";
  const double first_full_ms = real(json_of("threadpool " + trace)["periods"].at(0)["fromMs"]);
  CHECK_THAT(run("requests " + trace).err, has("no free worker"));
  const Result before = run("requests " + trace + " --to " + std::to_string(first_full_ms - 1));
  CHECK_THAT(before.out, has("Incoming Requests"));
  CHECK_THAT(before.err, !has("no free worker"));
}

TEST_CASE("an empty baseline, as from an unset variable, is not ignored", "[advice]") {
  CHECK(run("heap heap-snapshot --base ''").code == 2);
}

TEST_CASE("an empty result does not advise recording what was recorded", "[advice]") {
  RuntimeTrace story;
  const uint64_t exception_keyword = 0x8000;
  story.event(
      {std::string(collector::provider_name), 4, 1, std::string(collector::ProviderEnabled::name)}, 0, 1,
      Payload().raw(
          collector::payload_of(collector::ProviderEnabled{{}, runtime_provider, exception_keyword, 4, ""})));
  story.process_info(1000, "app");
  const Buffer trace = story.finish();
  for (const std::string window : {"", " --from 500"}) {
    CHECK(run(trace, "exceptions" + window).err ==
          "hint: no exceptions found: the recording asked for them, and there were none\n");
    CHECK_THAT(run(trace, "contention" + window).err, has("To record them"));
  }
}

TEST_CASE("a snapshot shows CPU time that has no samples", "[advice]") {
  const std::string line = "snapshot loaded-collect-net10 --at 3000 --window 5";
  const Document cpu = json_of(line)["cpu"];
  CHECK(cpu.at("sampleCount") == 0);
  CHECK_THAT(column(cpu.at("topMethods"), "name"), has("[sampler thread]"));
  CHECK_THAT(run(line + " --format text").out, has("CPU: 0 samples") && has("measured by the kernel"));
}

TEST_CASE("monitor does not write its lines and its trace to one file under two names", "[advice]") {
  const Scratch folder;
  const Result result = run("monitor --save " + folder.quoted("t") + " --output " + folder.quoted("./t") +
                            " -- " + folder.quoted("no-such-program"));
  CHECK(result.code == 1);
  CHECK_THAT(result.err, has("name the same file"));
}

}  // namespace pvanalyze::test
