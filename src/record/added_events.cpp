// Other readers are strict about the added events. They are numbered without gaps under a capture thread that
// cannot exist, their times never go back, and they never carry the flag that promises time order.
#include "pvanalyze/record/added_events.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "pvanalyze/sources/nettrace/block_content.h"

namespace pvanalyze::record {
namespace {

constexpr uint64_t collector_thread = 0x7FFF'FF00;
constexpr size_t full_block_size = 60'000;

// A quiet runtime sends no sequence point for hours. Past this many, stacks are written anew under new ids.
constexpr size_t most_remembered_stacks = 16'384;

// A garbled header or block may hold any time.
int64_t saturated(double value) {
  constexpr double largest = 4e18;
  return std::llround(std::clamp(value, -largest, largest));
}

}  // namespace

Ticks ClockPair::ticks_at(Instant time) const {
  const double seconds = std::chrono::duration<double>(time - instant).count();
  return static_cast<Ticks>(
      static_cast<uint64_t>(ticks) +
      static_cast<uint64_t>(saturated(seconds * static_cast<double>(ticks_per_second))));
}

Instant ClockPair::instant_at(Ticks time) const {
  const double ticks_apart = static_cast<double>(time) - static_cast<double>(ticks);
  return instant +
         std::chrono::nanoseconds(saturated(ticks_apart * 1e9 / static_cast<double>(ticks_per_second)));
}

void AddedEvents::add(Instant time, AddedType type, std::vector<uint8_t> payload, ThreadStack place) {
  waiting_.emplace(
      time,
      Waiting{type, std::move(payload), place.thread, {place.addresses.begin(), place.addresses.end()}});
}

void AddedEvents::begin(const TraceHeader& header, const ClockPair& clocks) {
  clocks_ = clocks;
  pointer_size_ = header.pointer_size;
  last_written_ = header.clock.start_ticks;
}

void AddedEvents::forget_stacks() {
  stacks_ = {};
  stack_id_base_ = first_stack_id;
}

bool AddedEvents::has_retired_stacks(uint32_t earlier_id, uint32_t later_id) {
  return earlier_id >= first_stack_id && later_id > earlier_id + 2 * most_remembered_stacks;
}

bool AddedEvents::is_due(Ticks ticks) const {
  return !waiting_.empty() && clocks_.ticks_at(waiting_.begin()->first) <= ticks;
}

void AddedEvents::write_until(Ticks ticks, TraceSink& sink) {
  while (is_due(ticks)) write_block_until(ticks, sink);
}

void AddedEvents::write_block_until(Ticks ticks, TraceSink& sink) {
  if (stacks_.size() > most_remembered_stacks)
    stack_id_base_ += static_cast<uint32_t>(std::exchange(stacks_, {}).size());
  const size_t written_stacks = stacks_.size();
  nettrace::RecordWriter definitions;
  nettrace::RecordWriter records;
  for (; is_due(ticks) && records.size() < full_block_size; waiting_.erase(waiting_.begin())) {
    const auto& [time, event] = *waiting_.begin();
    if (defined_.insert(event.type.metadata_id).second) definitions.add_definition(event.type.definition());
    last_written_ = std::max(last_written_, clocks_.ticks_at(time));
    records.add({.metadata_id = event.type.metadata_id,
                 .sequence = ++sequence_,
                 .capture_thread = collector_thread,
                 .thread = event.thread ? *event.thread : static_cast<uint64_t>(no_thread),
                 .stack = stack_id_of(event.stack),
                 .ticks = last_written_,
                 .processor = UINT32_MAX},
                event.payload);
  }
  if (definitions.size() > 0) sink.add({BlockKind::metadata, definitions.content().bytes()});
  if (stacks_.size() > written_stacks) write_stacks_from(written_stacks, sink);
  sink.add({BlockKind::events, records.content().bytes()});
}

uint32_t AddedEvents::stack_id_of(std::span<const uint64_t> stack) {
  return stack.empty() ? 0 : stack_id_base_ + stacks_.intern(stack);
}

void AddedEvents::write_stacks_from(size_t first, TraceSink& sink) const {
  std::vector<ByteWriter> packed(stacks_.size() - first);
  nettrace::StackBlock block{stack_id_base_ + static_cast<uint32_t>(first)};
  for (ByteWriter& bytes : packed) {
    for (const uint64_t address : stacks_[static_cast<uint32_t>(first + block.stacks.size())])
      pointer_size_ == sizeof address ? bytes.u64(address) : bytes.u32(static_cast<uint32_t>(address));
    block.stacks.push_back(bytes.bytes());
  }
  sink.add({BlockKind::stacks, block.content().bytes()});
}

}  // namespace pvanalyze::record
