#include "pvanalyze/record/sampler/perf_records.h"

#include <random>

#include "saved_process.h"

namespace pvanalyze::test {

TEST_CASE("records come out of a ring whole, wherever it wraps", "[sampler]") {
  std::mt19937 random(7);
  Buffer ring(256);
  uint64_t position = 0;
  for (int round = 0; round < 500; ++round) {
    const uint64_t begin = position;
    std::vector<Buffer> written;
    for (size_t size = 8 + 8 * (random() % 12); position + size - begin <= ring.size();
         size = 8 + 8 * (random() % 12)) {
      Payload record = Payload().u32(99).u16(0).u16(static_cast<uint16_t>(size));
      while (record.size() < size) record.u8(static_cast<uint8_t>(random()));
      for (const uint8_t byte : written.emplace_back(record.bytes())) ring[position++ % ring.size()] = byte;
    }
    std::vector<Buffer> read;
    record::for_each_record({ring, begin, position},
                            [&read](Bytes bytes) { read.emplace_back(bytes.begin(), bytes.end()); });
    REQUIRE(read == written);
  }
}

TEST_CASE("a sample has its thread, its registers and the copy of its stack", "[sampler]") {
  const SavedProcess saved("frames");
  const auto sample = std::get<record::PerfSample>(record::parse_perf_record(saved.records.front()));
  CHECK(sample.process == saved.id);
  CHECK(sample.thread == saved.id);
  CHECK(sample.interval == std::chrono::milliseconds(1));
  CHECK(sample.state.registers[bp_register] == 12345);  // as frames.cpp sets it
  CHECK(ByteReader(sample.state.frame_chain).u64() == sample.state.ip);
  CHECK(sample.state.stack.size() == 1024);
  CHECK(record::parse_perf_record(Bytes(saved.records.front()).first(500)).index() == 0);
}

TEST_CASE("a thread's start names its starter, and its end itself", "[sampler]") {
  const auto record_of = [](uint32_t type) {
    return record::parse_perf_record(
        Payload().u32(type).u16(0).u16(32).u32(10).u32(9).u32(12).u32(11).u64(0).bytes());
  };
  CHECK(std::get<record::PerfThreadStart>(record_of(7)).process == 10);
  CHECK(std::get<record::PerfThreadStart>(record_of(7)).starter == 11);
  CHECK(std::get<record::PerfThreadEnd>(record_of(4)).thread == 12);
}

}  // namespace pvanalyze::test
