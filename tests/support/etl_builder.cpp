#include "support/etl_builder.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

namespace pvanalyze::test {
namespace {

constexpr size_t etl_buffer_header = 72;

Payload& pad_to_eight(Payload& bytes) {
  return bytes.integer(0, (0 - bytes.size()) % 8);
}

Payload kernel_record(const At& at, kernel::EventKey key, uint8_t version, const Payload& payload,
                      KernelHeader header, size_t counters, uint8_t pointer_size) {
  constexpr std::array<size_t, 3> kinds = {0x01, 0x03, 0x10};
  constexpr std::array<size_t, 3> sizes = {32, 24, 16};
  const auto shape = static_cast<size_t>(header);
  Payload record;
  record.u8(version).u8(counters).u8(kinds.at(shape) + pointer_size / 8).u8(0xC0);
  record.u16(sizes.at(shape) + 8 * counters + payload.size())
      .u8(key.opcode)
      .u8(static_cast<uint64_t>(key.group));
  if (header != KernelHeader::perfinfo) record.u32(at.thread).u32(at.process);
  record.i64(at.ticks);
  if (header == KernelHeader::system) record.u64(0);
  return record.zeros(8 * counters).raw(payload);
}

class XpressWriter {
 public:
  void literal(uint8_t byte) {
    flag(false);
    out_.push_back(byte);
  }

  void copy(size_t distance, size_t length) {
    flag(true);
    const size_t extra = length - 3;
    number((distance - 1) << 3 | std::min<size_t>(extra, 7), 2);
    if (extra < 7) return;
    const auto half = static_cast<uint8_t>(std::min<size_t>(extra - 7, 15));
    if (half_at_ == 0) {
      half_at_ = out_.size();
      out_.push_back(half);
    } else {
      out_[std::exchange(half_at_, 0)] |= static_cast<uint8_t>(half << 4);
    }
    if (extra < 22) return;
    number(std::min<size_t>(extra - 22, 255), 1);
    if (extra < 22 + 255) return;
    number(extra <= 0xFFFF ? extra : extra << 16, extra <= 0xFFFF ? 2 : 6);
  }

  Buffer finish() { return std::move(out_); }

 private:
  void number(uint64_t value, size_t width) {
    for (; width > 0; --width, value >>= 8) out_.push_back(static_cast<uint8_t>(value));
  }

  void flag(bool is_copy) {
    if (flags_left_ == 0) {
      flags_at_ = out_.size();
      flags_left_ = 32;
      number(0, 4);
    }
    --flags_left_;
    if (is_copy) out_[flags_at_ + flags_left_ / 8] |= static_cast<uint8_t>(1U << flags_left_ % 8);
  }

  Buffer out_;
  size_t flags_at_ = 0;
  size_t flags_left_ = 0;
  size_t half_at_ = 0;
};

}  // namespace

Buffer compress_xpress(Bytes data) {
  constexpr size_t farthest = 8192;
  std::vector<size_t> last_seen(4096);
  XpressWriter writer;
  for (size_t at = 0; at < data.size();) {
    size_t from = at;
    if (at + 4 <= data.size()) {
      uint32_t word = 0;
      std::memcpy(&word, &data[at], sizeof word);
      from = std::exchange(last_seen[word * 0x9E3779B1U >> 20], at);
    }
    size_t length = 0;
    if (from < at && at - from <= farthest) {
      while (at + length < data.size() && data[from + length] == data[at + length]) ++length;
    }
    if (length < 3) {
      writer.literal(data[at++]);
    } else {
      writer.copy(at - from, length);
      at += length;
    }
  }
  return writer.finish();
}

At EtlBuilder::at(double ms, uint32_t process, uint32_t thread, uint16_t processor) const {
  return {spec_.start_ticks + std::llround(ms * static_cast<double>(spec_.ticks_per_second) / 1000), process,
          thread, processor};
}

void EtlBuilder::kernel(const At& at, kernel::EventKey key, uint8_t version, const Payload& payload,
                        KernelHeader header, size_t hardware_counters) {
  raw_record(at.processor,
             kernel_record(at, key, version, payload, header, hardware_counters, spec_.pointer_size));
}

void EtlBuilder::classic(const At& at, const Guid& guid, uint8_t opcode, const Payload& payload,
                         bool is_instance) {
  const size_t more = is_instance ? 24 : 0;
  Payload record;
  record.u16(48 + more + payload.size())
      .u8((spec_.pointer_size == 4 ? 0x0AU : 0x14U) + (is_instance ? 1U : 0U))
      .u8(0xC0);
  record.u8(opcode).u8(0).u16(2).u32(at.thread).u32(at.process).i64(at.ticks).raw(guid.bytes).u64(0);
  raw_record(at.processor, record.zeros(more).raw(payload));
}

void EtlBuilder::modern(const At& at, const ModernEvent& event, const Payload& payload) {
  Payload items;
  for (const auto& item : event.extended) {
    const size_t size = item.second.size();
    items.u16((8 + size + 7) / 8 * 8).u16(item.first).u16(&item == &event.extended.back() ? 0 : 1).u16(size);
    pad_to_eight(items.raw(item.second));
  }
  Payload record;
  record.u16(80 + items.size() + payload.size()).u8(0x12U + event.pointer_size / 8U).u8(0xC0);
  record.u16(event.extended.empty() ? 0 : 1).u16(0).u32(at.thread).u32(at.process).i64(at.ticks);
  record.raw(event.provider.bytes)
      .u16(event.id)
      .u8(event.version)
      .u8(0)
      .u8(4)
      .u8(event.opcode)
      .u16(0)
      .u64(0)
      .u64(0);
  raw_record(at.processor, record.raw(event.activity.bytes).raw(items).raw(payload));
}

void EtlBuilder::raw_record(uint16_t processor, const Payload& record) {
  if (etl_buffer_header + filling_[processor].size() + record.size() > spec_.buffer_size) flush(processor);
  pad_to_eight(filling_[processor].raw(record));
}

void EtlBuilder::flush(uint16_t processor) {
  const Payload records = std::exchange(filling_[processor], {});
  if (records.size() == 0) return;
  buffers_.push_back(buffer_of(processor, records, false).bytes());
  ++written_;
}

Payload EtlBuilder::buffer_of(uint16_t processor, const Payload& records, bool is_first) const {
  const bool is_compressed = spec_.compressed && !is_first;
  const size_t used = etl_buffer_header + records.size();
  Buffer content = is_compressed ? compress_xpress(records.bytes()) : records.bytes();
  if (!spec_.compressed) content.resize(std::max<size_t>(used, spec_.buffer_size) - etl_buffer_header, 0xFF);
  Payload buffer;
  buffer.u32(etl_buffer_header + content.size())
      .u32(used)
      .zeros(16)
      .u64(written_)
      .u64(0)
      .u16(processor)
      .u16(0);
  buffer.u32(spec_.compressed ? spec_.algorithm : 0)
      .u32(used)
      .u16(is_compressed ? 0x60 : 0x20)
      .u16(is_first ? 4 : 0);
  return buffer.zeros(16).raw(content);
}

Buffer EtlBuilder::header_buffer() const {
  Payload header;
  header.u32(spec_.buffer_size).u32(10).u32(22621).u32(8).u64(0).u32(156'250).u32(spec_.most_mib);
  header.u32((spec_.circular ? 0x2U : 0x1U) | (spec_.compressed ? 0x4000000U : 0U)).u32(written_).u32(1);
  header.u32(spec_.pointer_size).u32(spec_.events_lost).u32(2000).zeros(spec_.pointer_size == 4 ? 184 : 192);
  header.u64(0)
      .i64(spec_.clock == 1 ? spec_.ticks_per_second : 3'579'545)
      .i64(spec_.start_time)
      .u32(spec_.clock);
  header.u32(spec_.buffers_lost).text("Relogger").text("trace.etl");
  Payload record = kernel_record({spec_.start_ticks}, {kernel::Group::trace, 0}, 2, header,
                                 KernelHeader::system, 0, spec_.pointer_size);
  return buffer_of(0, pad_to_eight(record), true).bytes();
}

Buffer EtlBuilder::finish() {
  for (const auto& [processor, records] : filling_) flush(processor);
  Payload file;
  file.raw(header_buffer());
  for (const Buffer& buffer : buffers_) file.raw(buffer);
  return file.bytes();
}

}  // namespace pvanalyze::test
