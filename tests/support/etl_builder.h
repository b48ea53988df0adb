// Writes ETL files, record by record. As in Windows, each processor fills a buffer of its own, which goes
// into the file when it is full. Give each processor its records in time order.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "pvanalyze/schema/kernel/catalog.h"
#include "support/payload.h"

namespace pvanalyze::test {

struct EtlSpec {
  bool compressed = true;
  uint8_t pointer_size = 8;
  uint32_t buffer_size = 4096;
  uint32_t clock = 1;  // 1 the performance counter, 2 the system's time, 3 CPU cycles at 2,000 MHz
  int64_t ticks_per_second = 10'000'000;
  Ticks start_ticks = 5'000'000'000;
  int64_t start_time = 133'485'408'000'000'000;  // 2024-01-01, in 100 ns since 1601
  uint16_t algorithm = 3;
  bool circular = false;
  uint32_t most_mib = 0;
  uint32_t events_lost = 0;
  uint32_t buffers_lost = 0;
};

// When and where a record is written.
struct At {
  Ticks ticks = 0;
  uint32_t process = 0xFFFFFFFF;
  uint32_t thread = 0xFFFFFFFF;
  uint16_t processor = 0;
};

enum class KernelHeader : uint8_t { system, compact, perfinfo };

struct ModernEvent {
  Guid provider;
  uint16_t id = 0;
  uint8_t version = 0;
  uint8_t opcode = 0;
  uint8_t pointer_size = 8;
  Guid activity;
  std::vector<std::pair<uint16_t, Payload>> extended;  // each item's type and data
};

class EtlBuilder {
 public:
  explicit EtlBuilder(const EtlSpec& spec = {}) : spec_(spec) {}

  const EtlSpec& spec() const { return spec_; }
  At at(double ms, uint32_t process = 0xFFFFFFFF, uint32_t thread = 0xFFFFFFFF, uint16_t processor = 0) const;

  void kernel(const At& at, kernel::EventKey key, uint8_t version, const Payload& payload,
              KernelHeader header = KernelHeader::system, size_t hardware_counters = 0);
  void classic(const At& at, const Guid& guid, uint8_t opcode, const Payload& payload,
               bool is_instance = false);
  void modern(const At& at, const ModernEvent& event, const Payload& payload);
  void raw_record(uint16_t processor, const Payload& record);

  // Writes the processor's buffer now.
  void flush(uint16_t processor);

  // Those that have been written, after the header's. A test may reorder or spoil them, and a large file may
  // take them away as it goes.
  std::vector<Buffer>& buffers() { return buffers_; }
  Buffer header_buffer() const;

  Buffer finish();

 private:
  Payload buffer_of(uint16_t processor, const Payload& records, bool is_first) const;

  EtlSpec spec_;
  std::map<uint16_t, Payload> filling_;
  std::vector<Buffer> buffers_;
  uint32_t written_ = 1;
};

// "Plain LZ77", with a greedy search.
Buffer compress_xpress(Bytes data);

}  // namespace pvanalyze::test
