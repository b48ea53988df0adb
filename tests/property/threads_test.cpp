#include "pvanalyze/base/ordered_pool.h"
#include "support/archives.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {

TEST_CASE("output is the same for any number of threads", "[threads]") {
  Buffer trace = real_trace("web-attach-net10");  // seven batches of blocks
  std::vector<std::string> lines{"summary --format json", "events --list", "cpustacks --format folded",
                                 "events --type Request --limit 0 --format jsonl"};
  SECTION("when it is whole") {}
  SECTION("when it is damaged and cut") {
    std::fill_n(trace.begin() + 700'000, 5000, 0xFF);
    trace.resize(3'000'000);
    lines = {"info --format json", "timeline --lanes gc,cpu,events"};
  }
  SECTION("when it is a gzip that is cut") {
    trace = gzip_of(trace);
    trace.resize(trace.size() * 9 / 10);
    lines = {"events --list"};
  }
  for (const std::string& line : lines) {
    CAPTURE(line);
    const Result alone = run(trace, line + " --threads 1");
    REQUIRE(alone.out.size() > 1000);
    for (const char* const threads : {"2", "3", "16"}) {
      const Result shared = run(trace, line + " --threads " + threads);
      CHECK((shared.out == alone.out));
      CHECK(shared.err == alone.err);
    }
  }
}

TEST_CASE("the pool hands jobs back in order and rethrows in the taker", "[threads]") {
  struct Square {
    int value;
    void run() {
      if (value == 100) throw std::runtime_error("too large");
      value *= value;
    }
  };
  OrderedPool<Square> pool(4);
  for (int value = 0; value <= 100; ++value) pool.submit(std::make_shared<Square>(Square{value}));
  for (int value = 0; value < 100; ++value) CHECK(pool.take()->value == value * value);
  CHECK_THROWS_WITH(pool.take(), "too large");
}

}  // namespace pvanalyze::test
