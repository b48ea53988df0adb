// The events that `collect` stores. Their bytes are spelled out here, since old recordings must stay
// readable.
#include "pvanalyze/schema/collector/collector_events.h"

#include <vector>

#include "support/check.h"

namespace pvanalyze::test {

TEST_CASE("a thread's reading is stored as id, CPU, ready time and state", "[collector]") {
  const std::vector<uint8_t> stored{7, 1, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 0, 3};
  CHECK(collector::payload_of(
            collector::ThreadCpu{{}, 263, 0x1'0000'0002, 9, collector::RunState::other_sleep}) == stored);

  collector::ThreadCpu reading;
  REQUIRE(collector::ThreadCpu::read(stored, reading));
  CHECK(reading.thread == 263);
  CHECK(reading.cpu_ns == 0x1'0000'0002);
  CHECK(reading.ready_ns == 9);
  CHECK(reading.state == collector::RunState::other_sleep);
  CHECK_FALSE(collector::ThreadCpu::read(Bytes(stored).first(20), reading));
}

TEST_CASE("a thread's name is stored as UTF-16", "[collector]") {
  const std::vector<uint8_t> stored{5, 0, 0, 0, 0xE4, 0, 0x3D, 0xD8, 0x00, 0xDE, 0, 0};
  CHECK(collector::payload_of(collector::ThreadName{{}, 5, "ä😀"}) == stored);

  collector::ThreadName name;
  REQUIRE(collector::ThreadName::read(stored, name));
  CHECK(name.text == "ä😀");
}

TEST_CASE("the collector's events of another format version are passed over", "[collector]") {
  EventType type;
  type.provider = "Pvanalyze-ThreadCpu";
  type.id = 3;
  type.version = 1;
  CHECK(collector::ProcessCpu::matches(type));
  type.version = 2;
  CHECK_FALSE(collector::ProcessCpu::matches(type));
}

}  // namespace pvanalyze::test
