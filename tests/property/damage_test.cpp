#include <random>

#include "support/archives.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

void require_contract(const Buffer& file, const std::string& line) {
  const Result result = run(file, line);
  CAPTURE(line, result.code, result.err);
  REQUIRE(keeps_the_contract(line, result));
}

void check_cuts(const Buffer& whole, size_t step) {
  const std::vector<std::string>& lines = every_command_line();
  double most_events = -1;
  for (size_t size = 0; size < whole.size(); size += step) {
    CAPTURE(size);
    const Buffer cut(whole.begin(), whole.begin() + static_cast<ptrdiff_t>(size));
    const Result result = run(cut, "info --format json");
    const Document info =
        result.code == 2 ? Document{{"eventCount", -1}, {"truncated", true}} : result.json();
    const double events = real(info["eventCount"]);
    REQUIRE(events >= most_events);
    REQUIRE(info["truncated"] == true);
    most_events = events;
    if (size / step % 8 == 0) require_contract(cut, lines[size / step / 8 % lines.size()]);
  }
  CHECK(most_events > 0);
}

}  // namespace

TEST_CASE("a cut at any offset gives JSON or a refusal and a longer cut never fewer events", "[property]") {
  check_cuts(real_trace(GENERATE("payloads-net10", "synthetic-v6")), 1);
}

TEST_CASE("the same holds for a spread of cuts through larger traces", "[property]") {
  for (const Version version : {Version::netperf, Version::v4, Version::v6}) {
    check_cuts(trace_of_everything({.version = version}), 13);
  }
  check_cuts(real_trace("gc-net10"), 1999);
}

TEST_CASE("changed bytes never break the contract", "[property]") {
  const std::vector<Buffer> traces{trace_of_everything(),
                                   trace_of_everything({.compressed = false}),
                                   trace_of_everything({.version = Version::v6}),
                                   trace_of_everything({.version = Version::netperf}),
                                   real_trace("synthetic-v6"),
                                   real_trace("payloads-net10"),
                                   zip_of({{"a.nettrace", gzip_of(real_trace("synthetic-v6"))}})};
  for (uint32_t seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Buffer file = traces[random() % traces.size()];
    for (auto changes = 1 + random() % 12; changes > 0; --changes) {
      const auto value = static_cast<uint8_t>(random());
      file[random() % file.size()] = value;
    }
    require_contract(file, every_command_line()[seed % every_command_line().size()]);
  }
}

TEST_CASE("other tools' files keep the contract too, whole or with changed bytes", "[property]") {
  const std::string seed_file = GENERATE("gcdump/sampled-with-segments", "gcinfo/perfview", "gcinfo/insights",
                                         "gcinfo/insights-parser");
  const Buffer whole = read_bytes(source_root / "tests/fuzz/seeds" / seed_file);
  for (const std::string& line : every_command_line()) require_contract(whole, line);
  for (uint32_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed_file, seed);
    std::mt19937 random(seed);
    Buffer file = whole;
    for (auto changes = 1 + random() % 4; changes > 0; --changes) {
      const auto value = static_cast<uint8_t>(seed % 2 == 0 ? random() : '0' + random() % 10);
      file[random() % file.size()] = value;
    }
    require_contract(
        file, seed_file.starts_with("gcdump") ? "heap --format json" : "gcstats --details --format json");
    require_contract(file, "summary --format text");
  }
}

TEST_CASE("every command keeps the contract on the fuzzer's corpus", "[property][fuzz]") {
  size_t files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_root / "tests/fuzz/corpus")) {
    CAPTURE(entry.path());
    const Buffer input = read_bytes(entry.path());
    // The first byte tells the fuzzer which line to run.
    for (const std::string& line : every_command_line())
      require_contract({input.begin() + 1, input.end()}, line);
    ++files;
  }
  CHECK(files >= 9);
}

}  // namespace pvanalyze::test
