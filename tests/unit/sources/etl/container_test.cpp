// The container of an ETL file: compression, buffers, records, time order and damage.
#include <algorithm>
#include <random>

#include "pvanalyze/sources/etl/xpress.h"
#include "support/archives.h"
#include "support/check.h"
#include "support/files.h"
#include "support/read_back.h"
#include "support/windows_trace.h"

namespace pvanalyze::test {
namespace {

constexpr kernel::EventKey numbered_mark{kernel::Group::perf_info, 34};

std::string unxpressed(const Buffer& compressed, size_t size) {
  Buffer out(size);
  return etl::decompress_xpress(compressed, out) == size ? std::string(as_chars(out)) : "damaged";
}

// Event n is at n ms, on thread n. Processor 0 is busy, and processor 2 fills no buffer until the end.
void add_numbered_marks(EtlBuilder& trace, uint32_t from, uint32_t to) {
  for (uint32_t n = from; n <= to; ++n) {
    const uint16_t processor = n % 100 == 1 ? 2 : static_cast<uint16_t>(n % 5 == 0);
    trace.kernel(trace.at(n, 7, n, processor), numbered_mark, 2, Payload().u64(n));
  }
}

std::vector<int64_t> mark_numbers(const ReadBack& back) {
  std::vector<int64_t> numbers = back.threads();
  std::erase(numbers, -1);
  return numbers;
}

std::vector<int64_t> numbers_up_to(int64_t last) {
  std::vector<int64_t> numbers;
  for (int64_t n = 1; n <= last; ++n) numbers.push_back(n);
  return numbers;
}

Buffer etl_of_marks(uint32_t from, uint32_t to, const EtlSpec& spec = {}) {
  EtlBuilder trace(spec);
  add_numbered_marks(trace, from, to);
  return trace.finish();
}

}  // namespace

TEST_CASE("XPRESS gives the two examples of its specification", "[etl]") {
  const std::string alphabet = "abcdefghijklmnopqrstuvwxyz";
  CHECK(unxpressed(Payload().u32(0x3F).raw(alphabet).bytes(), 26) == alphabet);
  std::string repeated;
  while (repeated.size() < 300) repeated += "abc";
  CHECK(unxpressed({0xFF, 0xFF, 0xFF, 0x1F, 'a', 'b', 'c', 0x17, 0x00, 0x0F, 0xFF, 0x26, 0x01}, 300) ==
        repeated);
}

TEST_CASE("XPRESS restores every form of length and any overlap", "[etl]") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same data in every run
  Buffer data;
  for (const size_t length : {3U, 9U, 10U, 24U, 25U, 279U, 280U, 281U, 65'538U, 65'539U, 70'000U}) {
    for (const size_t distance : {1U, 2U, 15U, 16U, 17U, 40U}) {
      for (size_t i = 0; i < distance + 4; ++i) data.push_back(static_cast<uint8_t>(random()));
      for (size_t i = 0; i < length; ++i) data.push_back(data[data.size() - distance]);
    }
  }
  const Buffer compressed = compress_xpress(data);
  CHECK(compressed.size() < data.size() / 100);
  CHECK((unxpressed(compressed, data.size()) == as_chars(data)));
}

TEST_CASE("XPRESS checks distances and lengths and the end of its input", "[etl]") {
  const auto after_one_byte = [](uint64_t token) {
    return Payload().u32(0x40000000).u8('a').u16(token).bytes();
  };
  CHECK(unxpressed(after_one_byte(0), 4) == "aaaa");
  CHECK(unxpressed(after_one_byte(1 << 3), 4) == "damaged");
  CHECK(unxpressed(after_one_byte(1), 4) == "damaged");
  CHECK(unxpressed(after_one_byte(0), 5) == "damaged");
  CHECK(unxpressed(after_one_byte(7), 11) == "damaged");
  CHECK(unxpressed({}, 1) == "damaged");
}

TEST_CASE("the processors of an ETL file are merged in time order by any number of threads", "[etl]") {
  const EtlSpec spec{.compressed = GENERATE(true, false), .pointer_size = GENERATE(as<uint8_t>(), 4, 8)};
  const ReadBack back = read_back(etl_of_marks(1, 20'000, spec), GENERATE(1U, 4U));
  CHECK((mark_numbers(back) == numbers_up_to(20'000)));
  CHECK(back.header.pointer_size == spec.pointer_size);
  CHECK(back.report.duration_ms == 20'000);
  CHECK(!back.report.damage.truncated);
  CHECK(back.report.damage.damaged_blocks == 0);
}

TEST_CASE("a circular ETL file that had room for the buffers it lacks is truncated", "[etl]") {
  EtlBuilder trace({.circular = true, .most_mib = 100});
  add_numbered_marks(trace, 1, 2000);
  CHECK(!read_back(trace.finish()).report.damage.truncated);
  trace.buffers().pop_back();
  CHECK(read_back(trace.finish()).report.damage.truncated);
}

TEST_CASE("a circular ETL file that has wrapped is in order and not truncated", "[etl]") {
  EtlBuilder trace({.circular = true});
  add_numbered_marks(trace, 1, 2000);
  std::vector<Buffer>& buffers = trace.buffers();
  buffers.erase(buffers.begin(), buffers.begin() + 2);
  std::rotate(buffers.begin(), buffers.end() - 5, buffers.end());
  const ReadBack back = read_back(trace.finish());
  const std::vector<int64_t> numbers = mark_numbers(back);
  CHECK(numbers.size() == 1800);
  CHECK(std::is_sorted(numbers.begin(), numbers.end()));
  CHECK(!back.report.damage.truncated);
}

TEST_CASE("every kind of ETL record gives its time and payload", "[etl]") {
  EtlBuilder trace({.pointer_size = GENERATE(as<uint8_t>(), 4, 8)});
  const Guid other = Guid::of("01234567-89ab-cdef-0123-456789abcdef");
  const Payload payload = Payload().raw("abc");
  trace.raw_record(0, Payload().u16(12).u8(0).u8(0x90).u64(0));  // a driver's message
  trace.kernel(trace.at(1, 7, 1), numbered_mark, 2, payload, KernelHeader::system, 2);
  trace.kernel(trace.at(2, 7, 2), numbered_mark, 2, payload, KernelHeader::compact);
  trace.kernel(trace.at(3, 7, 3), numbered_mark, 2, payload, KernelHeader::perfinfo, 1);
  trace.classic(trace.at(4, 7, 4), other, 1, payload);
  trace.classic(trace.at(5, 7, 5), other, 1, payload, true);
  trace.modern(trace.at(6, 7, 6), {.provider = other, .pointer_size = 4}, payload);
  trace.modern(trace.at(7, 7, 7, 300),
               {.provider = other,
                .activity = other,
                .extended = {{99, payload}, {1, Payload().raw(runtime_guid.bytes)}}},
               payload);
  const ReadBack back = read_back(trace.finish());
  REQUIRE(back.times_ms() == std::vector<double>{0, 1, 2, 3, 4, 5, 6, 7});
  CHECK(back.threads() == std::vector<int64_t>{-1, 1, 2, -1, 4, 5, 6, 7});
  for (size_t i = 1; i <= 7; ++i) CHECK(back.events[i].payload == payload.bytes());
  CHECK(back.types[back.events[6].type].pointer_size == 4);
  CHECK(back.types[back.events[7].type].pointer_size == 8);
  CHECK(back.events[7].context.activity == other);
  CHECK(back.events[7].context.related_activity == runtime_guid);
  CHECK(back.events[7].context.processor == 300U);
}

TEST_CASE("each of the three ETW clocks gives milliseconds", "[etl]") {
  const EtlSpec spec = GENERATE(EtlSpec{.ticks_per_second = 2'500'000}, EtlSpec{.clock = 2},
                                EtlSpec{.clock = 3, .ticks_per_second = 2'000'000'000});
  const ReadBack back = read_back(etl_of_marks(1, 40, spec));
  CHECK(back.report.duration_ms == 40);
  CHECK(back.header.clock.start_time.value().iso_utc() == "2024-01-01T00:00:00Z");
}

TEST_CASE("a bad ETL buffer is skipped and counted", "[etl]") {
  const bool compressed = GENERATE(true, false);
  // Its stored size is too small or too large, its used size is impossible, or its content is spoilt.
  const auto [offset, value] = GENERATE(table<size_t, uint8_t>({{1, 0}, {3, 0x7F}, {51, 0x7F}, {75, 0xA5}}));
  EtlBuilder trace({.compressed = compressed});
  add_numbered_marks(trace, 1, 1000);
  trace.buffers().at(2).at(offset) = value;
  const ReadBack back = read_back(trace.finish());
  CAPTURE(compressed, offset);
  CHECK(back.report.damage.damaged_blocks >= 1);
  CHECK(!back.report.damage.truncated);
  CHECK(mark_numbers(back).size() == 900);
}

TEST_CASE("an ETL file with fewer buffers than its header says is truncated", "[etl]") {
  EtlBuilder trace;
  add_numbered_marks(trace, 1, 1000);
  Buffer file = trace.finish();
  const Buffer padded = Payload().raw(file).zeros(4096).bytes();
  CHECK(json_of(padded, "info")["truncated"] == false);
  file.resize(file.size() - trace.buffers().back().size());
  const Document info = json_of(file, "info");
  CHECK(info["truncated"] == true);
  CHECK(info["eventCount"] == 991);
}

TEST_CASE("events and buffers that Windows lost are warned of", "[etl]") {
  const Buffer lost_events = etl_of_marks(1, 5, {.events_lost = 12});
  CHECK(json_of(lost_events, "info")["lostEvents"] == 12);
  CHECK_THAT(run(lost_events, "gcstats").err, has("warning: Windows lost 12 events") && has("/BufferSizeMB"));
  const Result result = run(etl_of_marks(1, 5, {.buffers_lost = 2}), "events --strict");
  CHECK_THAT(result.err, has("lost 2 buffers"));
  CHECK(result.code == 3);
}

TEST_CASE("an unknown compression is refused by its name", "[etl]") {
  const auto [algorithm, name] =
      GENERATE(table<uint16_t, std::string>({{2, "LZNT1"}, {4, "XPRESS with Huffman"}, {9, "number 9"}}));
  const Result result = run(etl_of_marks(1, 5, {.algorithm = algorithm}), "info");
  CHECK(result.code == 2);
  CHECK_THAT(result.err, has(name));
}

TEST_CASE("ETL buffers that claim to grow without measure are refused", "[etl]") {
  EtlBuilder trace;
  add_numbered_marks(trace, 1, 1000);
  for (Buffer& buffer : trace.buffers()) buffer.at(51) = 3;  // 48 MiB more, each
  const Result result = run(trace.finish(), "info");
  CHECK(result.code == 2);
  CHECK_THAT(result.err, has("after decompression"));
}

TEST_CASE("the companions of an ETL file are one trace with it", "[etl]") {
  const Scratch folder;
  const std::vector<std::pair<std::string, Buffer>> files{
      {"run.etl", etl_of_marks(1, 10, {.start_ticks = 5'000'010'000})},
      {"run.kernel.etl", etl_of_marks(1, 20)},
      {"Run.clrRundown.ETL", etl_of_marks(1, 40)},
      {"run.user_paged.1.etl", etl_of_marks(1, 80)}};
  for (const auto& [name, content] : files) folder.put(name, content);
  folder.put("run.old.etl", etl_of_marks(1, 160));
  folder.put("run.kernel.etl.zip", Buffer{'P', 'K'});

  const Document info = json_of("info " + folder.quoted("run.etl"));
  CHECK(info["eventCount"] == 154);
  CHECK(info["durationMs"] == 80);
  CHECK(json_of("info " + folder.quoted("run.kernel.etl"))["eventCount"] == 21);
  CHECK(json_of(zip_of(files), "info")["eventCount"] == 154);
  CHECK(json_of(zip_of(files), "info --entry run.kernel.etl")["eventCount"] == 21);
  CHECK(json_of(zip_of({files[1]}), "info")["eventCount"] == 21);
}

TEST_CASE("an ETL file is found in the zips of PerfView and Visual Studio and in gzip", "[etl]") {
  const Buffer file = etl_of_marks(1, 10);
  const Buffer text{'h', 'i'};
  CHECK(json_of(gzip_of(file), "info")["eventCount"] == 11);
  CHECK(json_of(zip_of({{"LogFile.txt", text}, {R"(symbols\a.pdb\1\a.pdb)", text}, {"tmp.etl", file}}),
                "info")["eventCount"] == 11);
  const Buffer session = zip_of(
      {{"metadata.xml", text}, {"A1/sc.user_aux.etl", file}, {"A1/sc.etl", file}, {"B2/x.counters", text}});
  CHECK(json_of(session, "info")["eventCount"] == 22);
  const std::string_view metadata =
      R"(<Package><Content><Resource Type="DiagnosticsHub.Resource.EtlFile" Name="sc.user_aux.etl"/></Content></Package>)";
  const Buffer listed = zip_of({{"metadata.xml", Payload().raw(metadata).bytes()},
                                {"A1/sc.user_aux.etl", file},
                                {"B2/heap.etl", etl_of_marks(1, 2)}});
  CHECK(json_of(listed, "info")["eventCount"] == 11);
  CHECK_THAT(run(zip_of({{"a.etl", file}, {"b.etl", file}}), "info").err, has("--entry"));
}

}  // namespace pvanalyze::test
