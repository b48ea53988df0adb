#include "pvanalyze/record/ring/ring.h"

#include <algorithm>
#include <cmath>

#include "pvanalyze/record/added_events.h"
#include "pvanalyze/sources/nettrace/block_content.h"

namespace pvanalyze::record {
namespace {

// A trigger is known a moment after its time, and what led to it must still be there.
constexpr Milliseconds ring_margin{2000};

std::optional<nettrace::TickRange> time_of_block(const TraceBlock& block) {
  if (block.time() || block.kind != BlockKind::events) return block.time();
  nettrace::TickRange range{latest_ticks, earliest_ticks};
  for (nettrace::RecordCursor cursor = block.records(); cursor.next();)
    range = {std::min(range.first, cursor.header().ticks), std::max(range.last, cursor.header().ticks)};
  return range;
}

}  // namespace

void Ring::begin(const TraceHeader& header) {
  header_ = header;
  now_ = present_ = newest_ = last_arrival_ = header.clock.start_ticks;
  code_.begin(header);
}

void Ring::add(const TraceBlock& block) {
  code_.add(block);
  Block copy{block.kind, std::string(as_chars(block.content)), time_of_block(block)};
  if (block.kind == BlockKind::metadata) {
    lasting_.define(block);
    return definitions_.push_back(std::move(copy));
  }
  if (copy.time) newest_ = std::max(newest_, copy.time->last);
  last_arrival_ = present_;
  blocks_.push_back(std::move(copy));
  size_ += block.content.size();
  bytes_since_hold_ += block.content.size();
  // The rundown that ends a session can be larger than the ring.
  while (size_ > limits_.bytes && !code_.has_seen_rundown()) drop_oldest();
}

void Ring::advance_to(Ticks now) {
  present_ = now;
  if (code_.has_seen_rundown()) return;
  now_ = now;
  if (!limits_.time || blocks_.empty()) return;
  // Triggers are as far behind as the events are.
  drop_before(moved(std::min(wanted_start(), moved(newest_, -*limits_.time)), -ring_margin));
}

void Ring::hold(Ticks moment, Ticks since) {
  held_from_ = limits_.time ? std::min(moved(moment, -*limits_.time), since) : header_.clock.start_ticks;
  bytes_since_hold_ = 0;
}

// The events of a busy process can be seconds behind. A quiet one sends nothing to show that it has no more.
bool Ring::has_all_until(Ticks ticks) const {
  constexpr Milliseconds overlap_of_blocks{200};
  constexpr Milliseconds sure_silence{800};
  return newest_ >= moved(ticks, overlap_of_blocks) ||
         present_ >= moved(std::max(ticks, last_arrival_), sure_silence);
}

Ticks Ring::moved(Ticks ticks, Milliseconds time) const {
  return ClockPair{{}, ticks, header_.clock.ticks_per_second}.ticks_at(Instant(time));
}

Ticks Ring::wanted_start() const {
  const Ticks start = header_.clock.start_ticks;
  return std::max(start, held_from_.value_or(limits_.time ? moved(now_, -*limits_.time) : start));
}

void Ring::drop_before(Ticks ticks) {
  while (!blocks_.empty() && (!blocks_.front().time || blocks_.front().time->last < ticks)) drop_oldest();
}

void Ring::drop_oldest() {
  Block block = std::move(blocks_.front());
  blocks_.pop_front();
  size_ -= block.content.size();
  numbers_.drop_oldest(block.view());
  if (block.time) dropped_until_ = std::max(dropped_until_, block.time->last);
  if (block.kind == BlockKind::events) lasting_.take(block.view(), latest_ticks);
  if (block.kind == BlockKind::sequence_point) earlier_stacks_.clear();
  if (block.kind == BlockKind::stacks) keep_stacks(std::move(block));
}

// A quiet runtime sends no sequence point for hours, but the probes stop using their stacks without one.
void Ring::keep_stacks(Block block) {
  const auto first_id = [](const Block& stacks) { return ByteReader(stacks.view().content).u32(); };
  const uint32_t newest = first_id(block);
  std::erase_if(earlier_stacks_, [&](const Block& earlier) {
    return AddedEvents::has_retired_stacks(first_id(earlier), newest);
  });
  earlier_stacks_.push_back(std::move(block));
}

// The header gives the date in whole milliseconds, so the start moves by such.
TraceHeader Ring::header_from(Ticks earliest) const {
  constexpr double longest_shift_ms = 1e12;  // A garbled block may hold any time.
  const Milliseconds shift(
      static_cast<int64_t>(std::ceil(std::min(header_.clock.to_ms(earliest), longest_shift_ms))));
  TraceHeader header = header_;
  header.clock.start_ticks = moved(header.clock.start_ticks, shift);
  header.clock.start_time = header_.clock.to_wall_time(header.clock.start_ticks);
  return header;
}

double Ring::save(TraceSink& sink, Ticks until) {
  const TraceHeader header = header_from(std::max(wanted_start(), dropped_until_));
  const bool is_cut = header.clock.start_ticks > header_.clock.start_ticks;
  const Ticks from = is_cut ? header.clock.start_ticks : earliest_ticks;
  drop_before(from);
  // The threads' events overlap in time, so the first blocks lie on both sides of the start.
  LastingEvents lasting = lasting_;
  for (const Block& block : blocks_) {
    if (block.kind == BlockKind::events && block.time->first < from) lasting.take(block.view(), from);
  }

  sink.begin(header);
  for (const Block& block : definitions_) sink.add(block.view());
  lasting.write(sink, header.clock.start_ticks);
  for (const Block& block : earlier_stacks_) sink.add(block.view());
  const Ticks end = std::max(write_blocks(sink, from, until), std::min(until, now_));
  if (!is_whole_ || !code_.has_seen_rundown()) code_.write_as_rundown(sink, end);
  sink.add({BlockKind::sequence_point, nettrace::SequencePoint{end}.content().bytes()});
  sink.end(true);
  held_from_.reset();
  return header.clock.to_ms(end);
}

// Returns the latest time that it wrote.
Ticks Ring::write_blocks(TraceSink& sink, Ticks from, Ticks until) const {
  Renumbering numbers = numbers_;
  Ticks latest = std::max(from, header_.clock.start_ticks);
  for (const Block& block : blocks_) {
    if (block.kind == BlockKind::sequence_point && block.time->last > until) break;
    if (block.time) latest = std::max(latest, std::min(block.time->last, until));
    if (block.kind != BlockKind::events) {
      numbers.keep(block.view(), sink);
      continue;
    }
    nettrace::RecordWriter records;
    for (nettrace::RecordCursor cursor = block.view().records(); cursor.next();) {
      const nettrace::RecordHeader& record = cursor.header();
      if (record.ticks < from || record.ticks > until) {
        numbers.drop(record);
      } else {
        records.add(numbers.keep(record), cursor.payload());
      }
    }
    if (records.size() > 0) sink.add({BlockKind::events, records.content().bytes()});
  }
  return latest;
}

}  // namespace pvanalyze::record
