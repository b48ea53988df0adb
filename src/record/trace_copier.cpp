// Other readers are strict about the added events. Their records name no thread, since each would count as a
// sample of it; they are numbered without gaps under a capture thread that cannot exist; and they never carry
// the flag that promises time order.
#include "pvanalyze/record/trace_copier.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "pvanalyze/schema/collector/collector_events.h"

namespace pvanalyze::record {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view stream_magic = "Nettrace\x14\0\0\0!FastSerialization.1"sv;
constexpr std::string_view object_start = "\x05\x05\x01";
constexpr uint8_t object_end = 6;
constexpr uint8_t stream_end = 1;
constexpr size_t longest_object_name = 64;
constexpr size_t largest_live_block = size_t{64} << 20;  // The runtime's are about 100 KB.
constexpr int64_t ns_per_second = 1'000'000'000;

enum RecordFlags : uint8_t {
  definition_record = 0x80,  // a payload size
  next_record = 0x81,        // and a metadata id
  first_record = 0x87,       // and a sequence number and a thread
};

// Whether the bytes, of which there may be too few, agree with what is expected.
bool may_begin_with(Bytes bytes, std::string_view expected) {
  return expected.starts_with(as_chars(bytes).substr(0, expected.size()));
}

ByteWriter block_opening(std::string_view name) {
  constexpr uint32_t block_version = 2;
  ByteWriter opening;
  opening.raw(object_start).u32(block_version).u32(block_version).u32(static_cast<uint32_t>(name.size()));
  return opening.raw(name).u8(object_end);
}

ByteWriter records_header(int64_t first_ticks, int64_t last_ticks) {
  constexpr uint16_t header_size = 20;
  constexpr uint16_t is_compressed = 1;
  return ByteWriter().u16(header_size).u16(is_compressed).i64(first_ticks).i64(last_ticks);
}

// A block's content starts at a multiple of 4 in its file.
size_t padding_at(uint64_t offset) {
  return (4 - offset % 4) % 4;
}

collector::RunState run_state_of(const ThreadReading& thread) {
  if (thread.sleeps_in.empty()) return collector::RunState::unknown;
  if (thread.sleeps_in == "0") return collector::RunState::runnable;
  const bool is_futex = thread.sleeps_in.find("futex") != std::string::npos;
  return is_futex ? collector::RunState::futex_sleep : collector::RunState::other_sleep;
}

}  // namespace

void TraceCopier::take(Bytes bytes) {
  if (state_ == State::complete || state_ == State::garbled) return;
  input_ += as_chars(bytes);
  std::string_view rest = input_;
  while (!rest.empty() && state_ != State::complete) {
    ByteReader input(as_bytes(rest));
    if (!(state_ == State::before_header ? copy_header(input) : copy_block(input))) break;
    input_offset_ += rest.size() - input.remaining();
    rest = as_chars(input.rest());
    last_block_ns_ = latest_reading_ns_.value_or(0);
  }
  input_.erase(0, input_.size() - rest.size());
  flush();
}

bool TraceCopier::copy_header(ByteReader& input) {
  const Bytes start = input.rest();
  if (!may_begin_with(start, stream_magic)) return garbled();
  input.skip(stream_magic.size() + object_start.size() + 3 * sizeof(uint32_t));
  const std::string_view name = as_chars(input.bytes("Trace"sv.size()));
  input.skip(1 + 8 * sizeof(uint16_t));  // the date
  const int64_t start_ticks = input.i64();
  const int64_t ticks_per_second = input.i64();
  input.skip(4 * sizeof(uint32_t));
  const uint8_t end = input.u8();
  if (!input.ok()) return false;
  if (name != "Trace" || end != object_end) return garbled();
  output_.raw(start.first(start.size() - input.remaining()));
  state_ = State::copying;
  begin_added_events(start_ticks, ticks_per_second);
  flush();  // The file then counts as begun, even if the next block does not fit on the disk.
  return true;
}

bool TraceCopier::copy_block(ByteReader& input) {
  const Bytes start = input.rest();
  if (start.front() == stream_end) {
    output_.u8(input.u8());
    state_ = State::complete;
    return true;
  }
  if (!may_begin_with(start, object_start)) return garbled();
  input.skip(object_start.size() + 2 * sizeof(uint32_t));
  const uint32_t name_size = input.u32();
  if (name_size > longest_object_name) return garbled();
  const std::string_view name = as_chars(input.bytes(name_size));
  input.u8();
  const Bytes opening = start.first(start.size() - input.remaining());
  const uint32_t size = input.u32();
  if (size > largest_live_block) return garbled();
  input.skip(padding_at(input_offset_ + opening.size() + sizeof size));
  const Bytes content = input.bytes(size);
  const uint8_t end = input.u8();
  if (!input.ok()) return false;
  if (end != object_end) return garbled();

  // An event block gives its latest time after two numbers and its earliest; a sequence point gives it first.
  ByteReader times(content);
  if (name == "EventBlock") times.skip(2 * sizeof(uint16_t) + sizeof(int64_t));
  if (name == "EventBlock" || name == "SPBlock") write_added_events(times.i64());
  write_block(opening, content);
  return true;
}

bool TraceCopier::garbled() {
  state_ = State::garbled;
  return false;
}

void TraceCopier::begin_added_events(int64_t start_ticks, int64_t ticks_per_second) {
  if (!waiting_.empty()) {
    const double apart_ns = static_cast<double>(waiting_.front().ticks) - static_cast<double>(start_ticks);
    has_other_clock_ = ticks_per_second != ns_per_second || std::abs(apart_ns) > 30.0 * ns_per_second;
  }
  if (has_other_clock_) waiting_.clear();
  for (AddedEvent& event : waiting_) event.ticks = std::max(event.ticks, start_ticks);

  ByteWriter definitions = records_header(0, 0);
  for (const std::vector<uint8_t>& payload : collector::all_definitions())
    definitions.u8(definition_record).varuint(0).varuint(payload.size()).raw(payload);
  write_block(block_opening("MetadataBlock").bytes(), definitions.bytes());

  auto place = waiting_.begin();
  for (const Provider& provider : providers_) {
    const collector::ProviderEnabled event{
        {}, provider.name, provider.keywords, provider.level, provider.arguments};
    place =
        waiting_.insert(place, {start_ticks, collector::ProviderEnabled::metadata_id, payload_of(event)}) + 1;
  }
  write_added_events(start_ticks);
}

void TraceCopier::add(const CpuReading& reading) {
  if (has_other_clock_) return;
  const auto queue = [&]<class Stored>(const Stored& event) {
    waiting_.push_back({reading.time_ns, Stored::metadata_id, payload_of(event)});
  };
  queue(collector::ProcessCpu{{}, reading.process_cpu_ns});
  for (const ThreadReading& thread : reading.changed_threads) {
    queue(collector::ThreadCpu{{}, thread.thread, thread.cpu_ns, thread.ready_ns, run_state_of(thread)});
    if (thread.name) queue(collector::ThreadName{{}, thread.thread, *thread.name});
  }
  latest_reading_ns_ = reading.time_ns;

  // A quiet runtime sends no block to put them before. What it has not sent after a second does not exist.
  if (state_ != State::copying || reading.time_ns - last_block_ns_ < 2 * ns_per_second) return;
  last_block_ns_ = reading.time_ns - ns_per_second;
  write_added_events(last_block_ns_);
  flush();
}

void TraceCopier::finish() {
  if (state_ == State::complete || written_ == 0) return;
  write_added_events(std::numeric_limits<int64_t>::max());
  flush();
}

void TraceCopier::write_added_events(int64_t up_to_ticks) {
  constexpr uint64_t capture_thread = 0x7FFFFF00;
  constexpr uint64_t no_processor = 0xFFFFFFFF;
  constexpr uint64_t no_thread = ~uint64_t{0};
  constexpr size_t full_block_size = 60'000;
  while (!waiting_.empty() && waiting_.front().ticks <= up_to_ticks) {
    const int64_t first_ticks = waiting_.front().ticks;
    int64_t ticks = 0;
    ByteWriter records;
    for (; !waiting_.empty() && waiting_.front().ticks <= up_to_ticks && records.size() < full_block_size;
         waiting_.pop_front(), ++added_count_) {
      const AddedEvent& event = waiting_.front();
      const bool is_first = records.size() == 0;
      records.u8(is_first ? first_record : next_record).varuint(event.metadata_id);
      if (is_first)
        records.varuint(added_count_).varuint(capture_thread).varuint(no_processor).varuint(no_thread);
      records.varuint(static_cast<uint64_t>(event.ticks) - static_cast<uint64_t>(ticks));
      records.varuint(event.payload.size()).raw(event.payload);
      ticks = event.ticks;
    }
    write_block(block_opening("EventBlock").bytes(),
                records_header(first_ticks, ticks).raw(records.bytes()).bytes());
  }
}

void TraceCopier::write_block(Bytes opening, Bytes content) {
  output_.raw(opening).u32(static_cast<uint32_t>(content.size()));
  output_.raw("\0\0\0"sv.substr(0, padding_at(written_ + output_.size()))).raw(content).u8(object_end);
}

void TraceCopier::flush() {
  if (output_.size() == 0) return;
  sink_(as_chars(output_.bytes()));
  written_ += output_.size();
  output_.clear();
}

}  // namespace pvanalyze::record
