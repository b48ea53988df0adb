// What a user learns about an option on one command holds on the others.
#include <string>

#include "pvanalyze/base/option_values.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {

TEST_CASE("an option's other names do what it does", "[options]") {
  const auto [line, name, alias, value] = GENERATE(table<std::string, std::string, std::string, std::string>(
      {{"alloc alloc-tick-net10", "--top", "--limit", " 1"},
       {"alloc alloc-tick-net10", "--top", "--limit", ":1"},
       {"exceptions exceptions-net10", "--limit", "--top", " 1"},
       {"events exceptions-net10", "--limit", "--top", "=1"},
       {"gcstats gc-net10", "--longest", "--top", " 1"},
       {"gcstats gc-net10", "--process", "--pid", " 77777"},
       {"gcstats gc-net10", "--process", "-p", " java"},
       {"cpustacks cpu-net10", "--tid", "--thread", " 1"}}));
  CAPTURE(line, alias);
  const Result result = run(line + " " + alias + value);
  CHECK(result.code == 0);
  CHECK(result.out == run(line + " " + name + value).out);
  CHECK(result.out != run(line).out);
}

TEST_CASE("any command takes -o for its output", "[options]") {
  const Scratch folder;
  const std::string sign = GENERATE(" ", "=", ":", "");
  CAPTURE(sign);
  CHECK(run("gcstats gc-net10 -o" + sign + folder.quoted("report.txt")).out.empty());
  CHECK(read_text(folder.path() / "report.txt") == run("gcstats gc-net10").out);
}

TEST_CASE("an empty value is refused under any name of its option", "[options]") {
  CHECK_THAT(run("alloc --limit= alloc-tick-net10").err, has("--limit needs a value after its ="));
  CHECK_THAT(run("alloc -o: alloc-tick-net10").err, has("-o needs a value"));
}

TEST_CASE("the live commands take --process and --pid as the others do", "[options]") {
  CHECK_THAT(run("collect --pid 0").err, has("--process-id takes a PID"));
  CHECK_THAT(run("collect --process 0").err, has("--process takes a PID"));
  CHECK_THAT(run("monitor --process Shop --all").err, has("there is more than one target"));
}

TEST_CASE("every option that takes a time takes the same units", "[options]") {
  CHECK(parse_time_ms("--from", "250") == 250);
  CHECK(parse_time_ms("--from", "500us") == 0.5);
  CHECK(parse_time_ms("--from", "1.5 s") == 1500);
  CHECK(parse_time_ms("--from", "2m") == 120'000);
  CHECK(parse_time_ms("--from", "2MIN") == 120'000);
  CHECK(parse_time_ms("--from", "1h") == 3'600'000);
  CHECK(parse_time_ms("--from", "00:01:30") == 90'000);
  CHECK(parse_time_ms("--from", "1:00:00:01") == 86'401'000);
  for (const std::string time : {"1:30", "5x", "1e308h", "s"})
    CHECK_THAT(run("gcstats gc-net10 --from " + time).err, has("--from takes a time"));
  CHECK_THAT(run("collect --duration-seconds 0").err, has("--duration-seconds takes a time above 0"));
}

TEST_CASE("a gate takes the units of time that the options take", "[options]") {
  // The trace lasts 0.82 s.
  for (const std::string limit : {"0.01m", "0.01min", "0.0002h"})
    CHECK(run("summary gc-net10 --fail-if duration>" + limit).code == 3);
  for (const std::string limit : {"0.02m", "0.02min", "0.0003h"})
    CHECK(run("summary gc-net10 --fail-if duration>" + limit).code == 0);
}

TEST_CASE("brackets in an option's help are escaped for zsh", "[options]") {
  CHECK_THAT(run("completions zsh").out, has(R"(--providers=[NAME\[:KEYWORDS\[:LEVEL\[:ARGUMENTS\]\]\],)"));
}

TEST_CASE("a trace of any format in the command's place is pointed out", "[options]") {
  CHECK_THAT(run("PerfViewData.etl.zip").err, has("a command comes before the trace"));
}

}  // namespace pvanalyze::test
