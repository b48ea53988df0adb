#include "pvanalyze/sources/input/input.h"

#include <fstream>

#include "pvanalyze/sources/nettrace/reader.h"
#include "pvanalyze/trace/dispatcher.h"
#include "shell.h"

namespace pvanalyze::test {
namespace {

// Counts a file's events, and calls `change` at the first of them.
std::pair<size_t, Damage> count_while(const std::filesystem::path& file,
                                      const std::function<void()>& change) {
  Dispatcher events;
  size_t count = 0;
  const auto handler = [&](const Event& /*event*/) {
    if (count++ == 0) change();
  };
  events.subscribe([&](const EventType& /*type*/) { return Dispatcher::Subscription{handler}; });
  const Damage damage = nettrace::open(input::load(file.string()))->read(events, {}).damage;
  return {count, damage};
}

}  // namespace

TEST_CASE("pipes give the file's answer and leave no temporary file", "[input]") {
  const std::string line =
      GENERATE("pvanalyze gcstats - <\"$gz\"", "cat \"$gz\" | pvanalyze gcstats -",
               "gzip -dc \"$gz\" | pvanalyze gcstats /dev/stdin", "pvanalyze gcstats <(gzip -dc \"$gz\")");
  const Scratch folder;
  const Result result = bash(folder, "export TMPDIR=$PWD; gz=$DATA/datas-net10.nettrace.gz; " + line);
  CHECK(result.out == run("gcstats datas-net10").out);
  CHECK(folder.listing().empty());
}

TEST_CASE("events prints rows while its pipe is still open", "[input]") {
  // The writer sends the rest only once it has seen a row, and gives up after a minute.
  const std::string pack = GENERATE("cat", "gzip");
  const Result result = bash(pack + R"( <"$DATA/gc-net10.nettrace" >t
    half=$(($(wc -c <t) * 3 / 4))
    {
      head -c $half t
      for _ in $(seq 600); do test -s rows && break; sleep 0.1; done
      test -s rows && tail -c +$((half + 1)) t
    } | pvanalyze events - --type GC/Start --limit 0 --format jsonl >rows
    cat rows)");
  CHECK(result.code == 0);
  CHECK(result.err.empty());
  CHECK(result.out == run("events gc-net10 --type GC/Start --limit 0 --format jsonl").out);
}

TEST_CASE("a pipe is copied only for a command that reads twice", "[input]") {
  const std::string piped =
      "gzip -dc $DATA/web-attach-net10.nettrace.gz | (trap '' XFSZ; ulimit -f 64; pvanalyze ";
  CHECK(bash(piped + "gcstats - --from 99999)").code == 0);
  CHECK_THAT(bash(piped + "gcstats - --process web)").err, has("a temporary copy of it failed"));
}

TEST_CASE("an endless stream that is no trace is refused at once", "[input]") {
  const Result result = bash("pvanalyze info <(yes)");
  CHECK(result.code == 2);
  CHECK_THAT(result.err, has("plain text"));
}

TEST_CASE("nothing is written in the folder of a trace", "[input]") {
  const Scratch folder;
  folder.put("t", real_trace("cpu-net10"));
  // Permissions do not stop root, so the folder's time is checked too.
  CHECK(bash(folder,
             R"(mkdir ro; mv t ro; touch -t 200001010000 ro; touch -t 200101010000 mark; chmod a-w ro ro/t
    for command in info summary cpustacks gcstats; do pvanalyze $command ro/t >/dev/null; done
    chmod u+w ro; test ro -ot mark)")
            .code == 0);
}

TEST_CASE("a file that changes its size while it is read counts as truncated", "[input]") {
  const Buffer whole = real_trace("web-attach-net10");
  const Scratch folder;
  const std::filesystem::path file = folder.path() / "t";
  folder.put("t", whole);
  const size_t all_events = count_while(file, [] {}).first;
  std::pair<size_t, Damage> seen;
  SECTION("shrinking") {
    seen = count_while(file, [&] { std::filesystem::resize_file(file, 1'000'000); });
  }
  SECTION("growing") {
    std::filesystem::resize_file(file, 1'000'000);
    seen =
        count_while(file, [&] { std::ofstream(file, std::ios::app) << as_chars(whole).substr(1'000'000); });
    CHECK(count_while(file, [] {}).first == all_events);
  }
  CHECK(seen.first > 1000);
  CHECK(seen.first < all_events);
  CHECK(seen.second.truncated);
}

#ifdef __linux__
TEST_CASE("a file that the address space has no room for is read as a stream", "[input]") {
  const Result result = bash(R"(cp "$DATA/gc-net10.nettrace" t; truncate -s 600M t
    ulimit -v 400000; pvanalyze gcstats t --process dotnet)");
  CHECK(result.code == 0);
  CHECK(result.out == run("gcstats gc-net10").out);
}
#endif

TEST_CASE("a file of over 4 GB is read to its end", "[input]") {
  TraceBuilder trace;
  const TypeId bulk = trace.define({.provider = "App", .name = "Bulk"});
  const TypeId last = trace.define({"App", 2, 0, "Last", {{Code::i32, "answer"}}});
  std::vector<size_t> ends;
  for (int block = 0; block < 2; ++block) {
    trace.add({.type = bulk, .ms = 1, .payload = Payload().zeros(size_t{16} << 20)});
    ends.push_back(trace.end_block());
  }
  trace.add({.type = last, .ms = 2, .payload = Payload().u32(42)});
  const Buffer small = trace.finish();

  // The second block is repeated, with a hole in the file for its zeros.
  const Scratch folder;
  std::ofstream file(folder.path() / "t", std::ios::binary);
  const std::string_view block = as_chars(small).substr(ends[0], ends[1] - ends[0]);
  file << as_chars(small).substr(0, ends[0]);
  for (int copy = 0; copy < 260; ++copy) {
    file << block.substr(0, 200);
    file.seekp(static_cast<std::streamoff>(block.size() - 201), std::ios::cur) << block.back();
  }
  file << as_chars(small).substr(ends[1]) << std::flush;

  REQUIRE(std::filesystem::file_size(folder.path() / "t") > uint64_t{1} << 32);
  CHECK(column(json_of("events --list " + folder.quoted("t")), "count") == "261 1");
  CHECK(column(json_of("events --type Last " + folder.quoted("t")), "message") == "answer=42");
}

}  // namespace pvanalyze::test
