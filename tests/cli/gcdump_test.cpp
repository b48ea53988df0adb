// The heap dumps of other tools.
#include <algorithm>

#include "support/archives.h"
#include "support/check.h"
#include "support/files.h"
#include "support/heap_trace.h"

namespace pvanalyze::test {
namespace {

Document dumped_type(const Document& result, const std::string& name) {
  const Document& rows = result["types"];
  const auto found =
      std::find_if(rows.begin(), rows.end(), [&](const Document& row) { return row["name"] == name; });
  REQUIRE(found != rows.end());
  return *found;
}

// A static holds a cart of 24 bytes, which holds arrays of 2,000 and 1,024 that stand for three each.
Buffer small_dump() {
  return read_bytes(source_root / "tests/fuzz/seeds/gcdump/sampled-with-segments");
}

}  // namespace

TEST_CASE("a gcdump has the objects that its program counted", "[gcdump]") {
  const std::string name = GENERATE("hoard-before.gcdump.gz", "hoard-after.gcdump.gz");
  const Document truth = truth_of("hoard")[name];
  const Document result = json_of("heap " + name + " --top 0");
  CHECK(result["snapshots"][0]["objects"] == truth["objects"]);
  CHECK(result["snapshots"][0]["processId"].is_null());
  CHECK(result["warnings"].empty());
  CHECK(dumped_type(result, "Hoard.Order")["count"] == truth["program"]["orders"]);
  for (const auto& [type, figures] : truth["types"].items()) {
    for (const char* const key : {"count", "bytes", "retainedBytes"})
      CHECK(dumped_type(result, type)[key] == figures[key]);
  }
  CHECK(dumped_type(result, "Hoard.Order")["heldBy"].back() == "static Archive");
  CHECK(json_of("summary " + name)["metrics"]["heap.live"] == truth["bytes"]);
}

TEST_CASE("a sampled gcdump is scaled up, and says so", "[gcdump]") {
  const Result result = run("heap hoard-sampled.gcdump.gz --base hoard-before.gcdump.gz --format json");
  const Document orders = dumped_type(result.json(), "Hoard.Order");
  CHECK(orders["countChange"] == 4000);
  CHECK(orders["bytes"] == 160'000);
  CHECK(orders["heldByCount"] == 5000);
  CHECK(real(orders["retainedBytes"]) == within_percent(780'000, 1));
  CHECK_THAT(result.err, has("estimates"));
}

TEST_CASE("what follows the segments of a gcdump is read", "[gcdump]") {
  const Document result = json_of(small_dump(), "heap");
  CHECK(dumped_type(result, "System.Byte[]")["count"] == 6);
  CHECK(dumped_type(result, "App.Cart")["retainedBytes"] == 24 + 3 * 3024);
  const Document info = json_of(small_dump(), "info");
  CHECK(info["pointerSize"] == 4);
  CHECK(info["processes"][0]["processId"] == 42);
  CHECK(info["processes"][0]["name"] == "App");
}

TEST_CASE("a gcdump can be compared with a snapshot in a trace", "[gcdump]") {
  HeapTrace trace;
  trace.name_type(1, "System.Collections.Generic.List`1[Hoard.Order]");
  trace.begin();
  trace.static_field("Archive", trace.object(1, 32));
  trace.end();
  const Scratch folder;
  folder.put("base", trace.finish());
  const Document result = json_of("heap hoard-before.gcdump.gz --top 0 --base " + folder.quoted("base"));
  CHECK(dumped_type(result, "System.Collections.Generic.List<Hoard.Order>")["countChange"] == 0);
}

TEST_CASE("a gcdump may come in any wrapping, and tells the commands that it serves", "[gcdump]") {
  const Buffer dump = small_dump();
  const Buffer greeted = Payload().raw("Defaulted container\n").raw(dump).bytes();
  for (const Buffer& file : {zip_of({{"log.txt", Buffer(9, 'a')}, {"a.gcdump.gz", gzip_of(dump)}}), greeted})
    CHECK(run(file, "heap").out == run(dump, "heap").out);
  CHECK_THAT(run(dump, "cpustacks").err, has("this .gcdump file holds none") && has("heap, summary"));
}

TEST_CASE("a gcdump that is cut or has a zeroed page is never taken for whole", "[gcdump]") {
  const Buffer whole = real_trace("hoard-before.gcdump.gz");
  // The addresses, from which nothing is taken, fill the last third.
  for (size_t at = 500; at < whole.size() * 6 / 10; at += 3000) {
    CAPTURE(at);
    Buffer zeroed = whole;
    std::fill_n(zeroed.begin() + static_cast<ptrdiff_t>(at), 4096, 0);
    CHECK(run(zeroed, "heap --strict").code >= 2);
  }
  const Buffer dump = small_dump();
  for (auto end = dump.begin(); end + 1 < dump.end(); ++end)
    CHECK(run(Buffer(dump.begin(), end), "heap --strict").code >= 2);
}

}  // namespace pvanalyze::test
