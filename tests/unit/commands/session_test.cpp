#include "pvanalyze/commands/framework/progress.h"
#include "support/check.h"

namespace pvanalyze::test {

TEST_CASE("progress shows only on a terminal and only after half a second", "[session]") {
  std::string screen;
  Console console{.err = [&screen](std::string_view part) { screen += part; }};
  console.err_is_terminal = GENERATE(true, false);
  {
    const Progress::Time start;
    Progress progress(console, start);
    progress.show(0.1, start + std::chrono::milliseconds(400));
    CHECK(screen.empty());
    progress.show(0.5, start + std::chrono::milliseconds(600));
  }
  CHECK(screen == (console.err_is_terminal ? "\rReading [############............]  50%\r\x1b[K" : ""));
}

TEST_CASE("colour needs both a terminal and leave to use it", "[session]") {
  const bool is_terminal = GENERATE(true, false);
  const bool colour = GENERATE(true, false);
  const Result result = run(
      "gcstats gc-net10", {.out_is_terminal = is_terminal, .err_is_terminal = is_terminal, .colour = colour});
  CHECK((result.out.find('\x1b') != std::string::npos) == (is_terminal && colour));
  CHECK((result.err.find('\x1b') != std::string::npos) == (is_terminal && colour));
}

TEST_CASE("names are fitted to the terminal unless wide is asked for", "[session]") {
  const Console narrow{.out_is_terminal = true, .width = 60};
  CHECK_THAT(run("cpustacks cpu-net10 --top 1", narrow).out, has("%  Engine.Spin(int)\n"));
  CHECK_THAT(run("cpustacks cpu-net10 --top 1 --wide", narrow).out,
             has("Shop!Shop.Pricing.Engine.Spin(int32)\n"));
  CHECK(run("cpustacks cpu-net10 --format html", narrow).code == 1);
}

}  // namespace pvanalyze::test
