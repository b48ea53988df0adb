#include "pvanalyze/record/sampler/perf_records.h"

#include <algorithm>

#include "pvanalyze/base/unicode.h"

namespace pvanalyze::record {
namespace {

enum PerfRecordType : uint8_t {
  loss_record = 2,
  exit_record = 4,
  fork_record = 7,
  sample_record = 9,
  mapping_record = 10
};

constexpr size_t perf_header_size = 8;

void read_registers(ByteReader& reader, ThreadState& state) {
  // The kernel's order, in DWARF's numbers. The instruction pointer stands between the two groups.
  constexpr std::array<uint8_t, 8> first_group{0, 3, 2, 1, 4, 5, bp_register, sp_register};
  for (const uint8_t number : first_group) state.registers[number] = reader.u64();
  state.ip = reader.u64();
  for (size_t number = first_group.size(); number < general_register_count; ++number)
    state.registers[number] = reader.u64();
}

PerfSample read_sample(ByteReader& reader, uint16_t circumstances) {
  constexpr uint16_t mode_bits = 7;
  constexpr uint16_t kernel_mode = 1;
  constexpr uint64_t of_64_bits = 2;
  constexpr uint64_t user_context = ~uint64_t{511};
  PerfSample sample{reader.u32(),
                    reader.u32(),
                    reader.u64(),
                    reader.u64(),
                    std::chrono::nanoseconds(reader.i64()),
                    (circumstances & mode_bits) == kernel_mode};
  ByteReader chain(reader.bytes(sizeof(uint64_t) * reader.backed_count(reader.u64(), sizeof(uint64_t))));
  if (chain.u64() == user_context) sample.state.frame_chain = chain.rest();
  const uint64_t register_kind = reader.u64();
  if (register_kind != 0) read_registers(reader, sample.state);
  if (register_kind != of_64_bits) sample.state = {};

  const Bytes room = reader.bytes(reader.u64());
  if (!room.empty()) sample.state.stack = room.first(std::min<uint64_t>(reader.u64(), room.size()));
  return sample;
}

PerfMapping read_mapping(ByteReader& reader) {
  PerfMapping record{reader.u32()};
  CodeMapping& mapping = record.mapping;
  reader.skip(4);  // the thread
  mapping.start = reader.u64();
  mapping.end = mapping.start + reader.u64();
  mapping.file_offset = reader.u64();
  reader.skip(8);  // the device
  mapping.inode = reader.u64();
  reader.skip(16);  // the inode's generation, and the kind of access
  mapping.path = as_chars(reader.utf8z());
  return record;
}

// A new process has its own id here, so it is never taken for a thread of its parent.
PerfRecord read_thread_change(ByteReader& reader, bool is_start) {
  const uint32_t process = reader.u32();
  reader.skip(4);  // the parent's process
  const uint32_t thread = reader.u32();
  const uint32_t parent = reader.u32();
  if (is_start) return PerfThreadStart{process, parent};
  return PerfThreadEnd{process, thread};
}

}  // namespace

PerfRecord parse_perf_record(Bytes record) {
  ByteReader reader(record);
  const uint32_t type = reader.u32();
  const uint16_t circumstances = reader.u16();
  reader.skip(2);  // the size
  PerfRecord parsed;
  if (type == sample_record) parsed = read_sample(reader, circumstances);
  if (type == mapping_record) parsed = read_mapping(reader);
  if (type == fork_record || type == exit_record) parsed = read_thread_change(reader, type == fork_record);
  if (type == loss_record) {
    reader.skip(8);  // which event
    parsed = PerfLoss{reader.u64()};
  }
  return reader.ok() ? parsed : PerfRecord();
}

void for_each_record(const RingContent& content, const std::function<void(Bytes)>& visit) {
  const Bytes ring = content.ring;
  if (content.end - content.begin > ring.size()) return;
  std::vector<uint8_t> joined;
  // A record that reaches the end of the ring goes on at its start.
  const auto bytes_at = [&](uint64_t position, size_t size) -> Bytes {
    const Bytes rest = ring.subspan(position % ring.size());
    if (size <= rest.size()) return rest.first(size);
    joined.assign(rest.begin(), rest.end());
    joined.insert(joined.end(), ring.begin(), ring.begin() + static_cast<ptrdiff_t>(size - rest.size()));
    return joined;
  };
  for (uint64_t position = content.begin; content.end - position >= perf_header_size;) {
    const size_t size = ByteReader(bytes_at(position, perf_header_size).last(2)).u16();
    if (size < perf_header_size || size > content.end - position) return;
    visit(bytes_at(position, size));
    position += size;
  }
}

}  // namespace pvanalyze::record
