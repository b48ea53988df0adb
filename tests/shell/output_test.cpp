#include "shell.h"

namespace pvanalyze::test {

TEST_CASE("output onto the input is refused by any way to it", "[output]") {
  const std::string line =
      GENERATE("info t --output t", "info t --output ./sub/../t", "info t --output soft",
               "info soft --output hard", "info - --output t <t", "diff hard t --output t");
  const Scratch folder;
  const Result result =
      bash(folder, "cp \"$DATA/gc-net10.nettrace\" t; mkdir sub; ln -s t soft; ln t hard; pvanalyze " + line);
  CHECK(result.code == 1);
  CHECK_THAT(result.err, has("is the input"));
  CHECK((read_bytes(folder.path() / "t") == real_trace("gc-net10")));
}

TEST_CASE("output through a link changes the file and keeps the link", "[output]") {
  CHECK(bash(R"(echo old >file; ln -s file link
    pvanalyze info "$DATA/gc-net10.nettrace" --output link
    test -L link; head -1 file)")
            .out == "Analyzing: gc-net10.nettrace\n");
}

TEST_CASE("a write that runs out of room leaves the older file and nothing else", "[output]") {
  const Scratch folder;
  const Result result = bash(folder, R"(echo older >report; ulimit -f 8
    pvanalyze events "$DATA/gc-net10.nettrace" --limit 0 --output report)");
  CHECK(result.code == 2);
  CHECK_THAT(result.err, has("cannot write 'report'"));
  CHECK(folder.listing() == "report");
  CHECK(read_text(folder.path() / "report") == "older\n");
}

#ifdef __linux__
TEST_CASE("a full disk is exit code 2", "[output]") {
  const std::string target = GENERATE(">/dev/full", "--output /dev/full");
  const Result result = bash(R"(pvanalyze gcstats "$DATA/gc-net10.nettrace" )" + target);
  CHECK(result.code == 2);
  CHECK_THAT(result.err, has("No space left on device"));
}
#endif

TEST_CASE("an interrupted run leaves no draft behind", "[output]") {
  const Scratch folder;
  // Opening the pipe to write returns once the program has opened it to read, which is after it began the
  // draft.
  const Result result = bash(folder, R"(mkfifo pipe
    pvanalyze info pipe --output report & exec 3>pipe
    ls -A | wc -l; kill $!; wait $! || true)");
  CHECK(trim(result.out) == "2");
  CHECK(folder.listing() == "pipe");
}

TEST_CASE("a closed pipe ends the program quietly", "[output]") {
  const Result result =
      bash(R"(pvanalyze events "$DATA/cpu-net10.nettrace" --limit 0 --format jsonl | head -1)");
  CHECK(result.code == 0);
  CHECK(result.json().contains("timestampMs"));
  CHECK(result.err.empty());
}

TEST_CASE("a German locale changes no number", "[output]") {
  const Result result = bash(R"(
    if command -v localedef >/dev/null; then localedef -i de_DE -f UTF-8 ./de_DE.UTF-8; export LOCPATH=$PWD; fi
    export LC_ALL=de_DE.UTF-8
    env printf '%.1f\n' 1
    pvanalyze gcstats - --from 0.2s --details <"$DATA/gc-net10.nettrace"
    pvanalyze alloc - --format json <"$DATA/alloc-tick-net10.nettrace")");
  CHECK(result.out == "1,0\n" + run("gcstats gc-net10 --from 200 --details").out +
                          run("alloc alloc-tick-net10 --format json").out);
}

TEST_CASE("dates are in the local time zone", "[output]") {
  const Scratch folder;
  folder.put("t", trace_of_everything());
  const Result result = bash(folder, "TZ=EAST-5:30 pvanalyze info t --format json");
  CHECK(result.json()["startTime"] == "2024-02-29T18:00:45+05:30");
}

TEST_CASE("bash completes commands and options and values", "[completions]") {
  const Result result = bash(R"sh(eval "$(pvanalyze completions bash)"
    offers() { COMP_WORDS=(pvanalyze "$@") COMP_CWORD=$#; _pvanalyze; echo "${COMPREPLY[*]}"; }
    offers gc; offers stacks t --gr; offers alloc t --group-by n; offers alloc tra)sh");
  CHECK(result.out == "gcstats\n--group-by\nnamespace\n\n");
}

}  // namespace pvanalyze::test
