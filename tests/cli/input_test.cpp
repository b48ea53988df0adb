#include "pvanalyze/base/limits.h"
#include "support/archives.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

Buffer bytes_of(std::string_view chars) {
  return {chars.begin(), chars.end()};
}

std::string events_in(const Buffer& file, const std::string& options = {}) {
  const Result result = run(file, "events --list " + options);
  return result.out + result.err;
}

}  // namespace

TEST_CASE("a trace is found inside gzip and zip", "[input]") {
  const Buffer trace = trace_of_everything();
  const std::string plain = events_in(trace);
  const Buffer first_half(trace.begin(), trace.begin() + 1000);
  const Buffer second_half(trace.begin() + 1000, trace.end());
  CHECK(events_in(gzip_of(trace)) == plain);
  CHECK(events_in(Payload().raw(gzip_of(first_half)).raw(gzip_of(second_half)).bytes()) == plain);
  CHECK(events_in(zip_of({{"a.nettrace.gz", gzip_of(trace)}})) == plain);
  CHECK(events_in(zip_of({{"bug/", {}},
                          {"bug/notes.nettrace", bytes_of("not a trace")},
                          {"bug/capture.bin", trace},
                          {"__MACOSX/bug/._capture.bin", trace}})) == plain);
}

TEST_CASE("several traces in a zip are listed and one can be chosen", "[input]") {
  const Buffer second = real_trace("payloads-net10");
  const Buffer zip = zip_of({{"before.nettrace", trace_of_everything()}, {"after\n.nettrace", second}});
  CHECK(run(zip, "info").code == 2);
  CHECK_THAT(events_in(zip), has("--entry NUMBER:\n  1  before.nettrace\n  2  after\\n.nettrace\n"));
  CHECK(events_in(zip, "--entry 2") == events_in(second));
  CHECK(events_in(zip, "--entry AFTER") == events_in(second));
  CHECK_THAT(events_in(zip, "--entry nettrace"), has("names no single trace"));
}

TEST_CASE("a cut gzip gives what it holds and a wrong checksum is refused", "[input]") {
  Buffer packed = gzip_of(real_trace("gc-net10"));
  SECTION("cut") {
    packed.resize(packed.size() * 3 / 4);
    const Result result = run(packed, "gcstats --format json");
    CHECK(result.json()[0]["totalGCs"] == 86);
    CHECK_THAT(result.err, has("truncated"));
  }
  SECTION("checksum") {
    packed[packed.size() - 6] ^= 1;
    CHECK_THAT(events_in(packed), has("checksum is wrong"));
  }
}

TEST_CASE("a wrong file is told by what it is", "[input]") {
  const std::vector<std::pair<Buffer, std::string>> files{
      {{}, "it is empty"},
      {bytes_of("Nettr"), "truncated within its header"},
      {bytes_of("Nettrace files are binary, this is not.\n"), "plain text"},
      {bytes_of(R"({"$schema":"https://www.speedscope.app/file-format-schema.json"})"), "SpeedScope"},
      {bytes_of(R"({"traceEvents":[]})"), "JSON text"},
      {bytes_of("version https://git-lfs.github.com/spec/v1\noid sha256:00\n"), "git lfs pull"},
      {Payload().u16(0xFEFF).text("Nettrace").bytes(), "PowerShell"},
      {Payload().u32(65536).zeros(68).u32(0xC0020002).zeros(100).bytes(), "not a .etl"},
      {Payload().u32(20).raw("!FastSerialization.1").zeros(15).raw("GCHeapDump").zeros(50).bytes(), "gcdump"},
      {bytes_of("BZh91AY&SY"), "unpack it first"},
      {Buffer(100), "or .nettrace file, nor a gzip"},
      {gzip_of(bytes_of("hello")), "plain text"},
      {zip_of({{"log.txt", bytes_of("hello")}}), "or .nettrace file in it; it holds:\n  1  log.txt"},
      {bytes_of("PK\x03\x04 and no more"), "zip file that is empty, damaged or cut short"}};
  for (const auto& [file, what] : files) {
    const Result result = run(file, "gcstats --format json");
    CHECK(result.code == 2);
    CHECK(result.out.empty());
    CHECK_THAT(result.err, has("error: cannot read 'TRACE': ") && has(what));
  }
}

TEST_CASE("a folder or a missing path is refused and any name will do for a file", "[input]") {
  const Scratch folder;
  folder.put("my Größe 注文 😀.txt", real_trace("payloads-net10"));
  CHECK_THAT(run("info " + folder.quoted("my Größe 注文 😀.txt")).out,
             has("Analyzing: my Größe 注文 😀.txt\n"));
  CHECK_THAT(run("info " + folder.quoted()).err, has("it is a folder"));
  CHECK(run("info " + folder.quoted()).code == 2);
  CHECK(run("info " + folder.quoted("missing")).code == 2);
}

TEST_CASE("compressed input may expand and nest only so far", "[limits]") {
  Buffer bomb = TraceBuilder().finish();
  bomb.resize(limits::expansion_allowance + 1);
  CHECK_THAT(events_in(gzip_of(bomb)), has("expands to over 200 times its size"));
  CHECK_THAT(events_in(zip_of({{"a", bomb}})), has("expands to over 200 times its size"));
  const Buffer thrice = gzip_of(gzip_of(gzip_of(trace_of_everything())));
  CHECK(run(thrice, "info").code == 0);
  CHECK_THAT(events_in(gzip_of(thrice)), has("nesting of archives exceeds the limit"));
}

}  // namespace pvanalyze::test
