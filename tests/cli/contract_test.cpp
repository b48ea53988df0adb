// What holds for every command.
#include "pvanalyze/base/text.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

const std::vector<std::string> analyses{"summary",   "info",     "gcstats",        "datas",      "alloc",
                                        "cpustacks", "calltree", "jitstats",       "exceptions", "contention",
                                        "events",    "timeline", "snapshot --at 5"};

}  // namespace

TEST_CASE("bad usage exits with 1 and names the cause", "[contract]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "a command is missing"},
      {"gcstat gc-net10", "did you mean 'gcstats'"},
      {"trace.nettrace", "a command comes before the trace"},
      {"gcstats", "TRACE is missing"},
      {"gcstats gc-net10 extra", "'extra' is one argument too many"},
      {"gcstats gc-net10 --timelime", "did you mean '--timeline'"},
      {"gcstats gc-net10 --longest", "--longest needs a value"},
      {"gcstats gc-net10 --longest -1", "--longest takes a whole number"},
      {"gcstats gc-net10 --from 1,5", "--from takes a time"},
      {"gcstats gc-net10 --from 2s --to 1s", "must not be after --to"},
      {"gcstats gc-net10 --format html", "--format takes one of text, json"},
      {"timeline gc-net10 --lanes gc,heap", "--lanes takes one of gc, cpu"},
      {"snapshot gc-net10", "--at is required"},
      {"calltree gc-net10 --min-percent 101", "--min-percent takes"},
      {"cpustacks gc-net10 --focus (", "--focus takes a regular expression"},
      {"cpustacks gc-net10 --type String", "--type needs --stack-source"},
      {"diff - -", "only one trace"},
      {"completions tcsh", "one of bash, zsh, fish, powershell"}};
  for (const auto& [line, message] : cases) {
    CAPTURE(line);
    const Result result = run(line);
    CHECK(result.code == 1);
    CHECK(result.out.empty());
    CHECK_THAT(result.err, has(message));
  }
}

TEST_CASE("options may be spelled and placed in several ways", "[contract]") {
  const std::string plain = run("gcstats gc-net10 --longest 2 --from 200 --format json").out;
  REQUIRE(Document::parse(plain).size() == 2);
  CHECK(run("gcstats --longest=2 --from 0.2s --format JSON gc-net10").out == plain);
  CHECK(run("gcstats --longest:2 --from=200ms --timeline false --format json -- gc-net10").out == plain);
}

TEST_CASE("an empty result has the usual shape and says how to record", "[contract]") {
  const Buffer empty = real_trace("synthetic-no-events");
  const Buffer full = trace_of_everything();
  for (const std::string& line : analyses) {
    CAPTURE(line);
    const Result result = run(empty, line + " --format json");
    const Document usual = json_of(full, line);
    CHECK(result.code == 0);
    CHECK((usual.is_array() ? result.out == "[]\n" : keys_of(result.json()) == keys_of(usual)));
    if (line.starts_with("snapshot")) continue;
    CHECK_THAT(line == "info" ? result.out : result.err, has("dotnet-trace collect -p PID --providers"));
    const std::string& said = line == "info" ? result.out : result.err;
    CHECK(said.find("pvanalyze collect -p PID") < said.find("dotnet-trace collect"));
  }
  CHECK(json_of(empty, "info")["durationMs"] == 0);
}

TEST_CASE("an empty window or filter says what the whole trace has", "[contract]") {
  CHECK_THAT(run("gcstats gc-net10 --from 9s").err,
             has("none in this window or filter") && has("has 86 GCs"));
  CHECK_THAT(run("exceptions exceptions-net10 --type Timeout").err, has("has 164 exceptions"));
  CHECK_THAT(run("gcstats gc-net10 --process java").err,
             has("no process matches 'java'; the trace has dotnet"));
  CHECK(json_of("gcstats gc-net10 --process shop.dll").size() == 1);
}

TEST_CASE("warnings come with every command and fail strict runs", "[contract]") {
  const auto [name, warning] = GENERATE(std::pair("killed-net10", "warning: the trace is truncated"),
                                        std::pair("lost-events-net10", "warning: the runtime lost"));
  const Buffer trace = real_trace(name);
  for (const std::string& line : analyses) {
    CAPTURE(line);
    const Result lenient = run(trace, line + " --format json");
    const Result strict = run(trace, line + " --format json --strict");
    CHECK(lenient.code == 0);
    CHECK_THAT(lenient.err, has(warning));
    CHECK(strict.code == 3);
    CHECK(strict.json() == lenient.json());
  }
}

TEST_CASE("a missing rundown is a warning only where names are needed", "[contract]") {
  CHECK_THAT(run("cpustacks no-rundown-net10").err, has("warning: some frames have no names"));
  CHECK(run("events no-rundown-net10 --strict").code == 0);
}

TEST_CASE("every line keeps the contract on text full of control characters", "[contract]") {
  const std::string nasty = "a\x1b[2J\r\tb";
  RuntimeTrace trace;
  const Stack stack{trace.method(nasty, nasty)};
  trace.samples(0, 300, 1, stack);
  trace.thrown(1, nasty, nasty, stack);
  trace.tick(1, nasty, 1000, 10, 2, stack);
  trace.compile(1, 2, 1, nasty);
  trace.begin_wait(1, 2, 1, 1, stack);
  trace.blocking_gc(1, 0, 1, 2);
  trace.event({nasty, 1, 0, nasty, {{Code::text, nasty}}}, 1, 1, Payload().text(nasty));
  trace.process_info(300, nasty + " dotnet");
  const Buffer file = trace.finish();
  for (const std::string& line : every_command_line()) {
    CAPTURE(line);
    const Result result = run(file, line);
    CHECK(result.code == 0);
    CHECK(keeps_the_contract(line, result));
    CHECK(result.err.find_first_of("\x1b\r\t") == std::string::npos);
  }
}

TEST_CASE("output goes to a file whole or not at all", "[contract]") {
  const Scratch folder;
  folder.put("report.txt", as_bytes("older"));
  const std::string output = " --output " + folder.quoted("report.txt");
  CHECK(run("gcstats no-such-trace" + output).code == 2);
  CHECK(read_text(folder.path() / "report.txt") == "older");
  CHECK(run("gcstats gc-net10" + output).out.empty());
  CHECK(read_text(folder.path() / "report.txt") == run("gcstats gc-net10 --output -").out);
  CHECK(folder.listing() == "report.txt");

  const Result lost = run("gcstats gc-net10 --output " + folder.quoted("missing/report.txt"));
  CHECK(lost.code == 2);
  CHECK_THAT(lost.err, has("missing' does not exist"));
}

TEST_CASE("each command's help has an example and a way to record", "[help]") {
  const std::string overview = run("--help").out;
  for (const std::string& line : analyses) {
    const std::string command(split(line, ' ').front());
    CAPTURE(command);
    const Result help = run(command + " --help");
    CHECK(help.code == 0);
    CHECK_THAT(help.out, has("Examples:\n  pvanalyze " + command) && has("dotnet-trace collect"));
    CHECK_THAT(overview, has("\n  " + command + " "));
    CHECK(run(command + " -?").out == help.out);
    CHECK(run(command + " -h").out == help.out);
  }
  CHECK(run("--version").out == "pvanalyze " PVANALYZE_VERSION "\n");
}

TEST_CASE("the man page and every completion script know the commands' options", "[help]") {
  CHECK_THAT(run("manpage").out, has(".TH PVANALYZE 1") && has("\\-\\-caller\\-callee TEXT"));
  for (const std::string shell : {"bash", "zsh", "fish", "powershell"}) {
    CHECK_THAT(run("completions " + shell).out,
               has("contention") && has("caller-callee") && has("threadtime"));
  }
}

TEST_CASE("the trace that the property tests damage has a whole heap snapshot", "[contract]") {
  const Document heap = json_of(trace_of_everything(), "heap");
  CHECK(heap["snapshots"].at(0)["whole"] == true);
  CHECK(row_with(heap["types"], "name", "App.Order")["retainedBytes"] == 80);
}

}  // namespace pvanalyze::test
