// Picks from a buffer the few records that the first pass can use, on the thread that decodes the buffer.
//
// Most records of a profile are pieces of stacks that come at once, and the first pass cares only for late
// ones. A user half cannot be late for any event if its thread had one shortly before. A kernel half leaves
// nothing waiting if its user half follows shortly. Where the buffer alone does not show that, the piece is
// kept.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "batch.h"
#include "pvanalyze/schema/kernel/thread_events.h"
#include "stack_piece.h"

namespace pvanalyze::etl {

class FirstPassFilter {
 public:
  FirstPassFilter(const TraceHeader& header, std::vector<Entry>& entries)
      : header_(header), wait_ticks_(stack_wait_ticks(header.clock)), entries_(entries) {}

  // Whether to add the record to the entries. It may take an earlier one out again.
  bool admits(const Record& record) {
    if (record.family != Family::kernel) return record.family == Family::classic || record.id == manifest_id;
    const auto group = static_cast<kernel::Group>(record.id);
    if (group == kernel::Group::thread) return record.opcode <= kernel::thread_listed_at_end.opcode;
    return group == kernel::Group::stack_walk && (!StackPiece::is_one(record) || admits_piece(record));
  }

 private:
  struct Seen {
    uint32_t thread = unknown_id;
    Ticks ticks = earliest_ticks;
  };

  bool is_recent(const Seen& seen, uint32_t thread, Ticks now) const {
    return seen.thread == thread && !is_later_than(now, seen.ticks, wait_ticks_);
  }

  Seen& last_user_half(uint32_t thread) { return user_halves_[thread / 4 % user_halves_.size()]; }

  bool admits_piece(const Record& record) {
    const StackPiece piece = StackPiece::from(record, header_);
    if (is_later_than(record.ticks, piece.event_ticks, wait_ticks_)) return true;
    if (piece.half == Half::kernel) {
      if (kernel_half_.thread != unknown_id)
        last_user_half(kernel_half_.thread) = {};  // That one stays listed.
      kernel_half_ = {piece.thread, piece.event_ticks};
      kernel_half_entry_ = entries_.size();
      return true;
    }
    if (piece.half != Half::user) return false;
    if (piece.thread != unknown_id && is_recent(kernel_half_, piece.thread, record.ticks)) {
      entries_.erase(entries_.begin() + static_cast<ptrdiff_t>(kernel_half_entry_));
      kernel_half_ = {};
    }
    const Seen earlier = std::exchange(last_user_half(piece.thread), {piece.thread, record.ticks});
    return !is_recent(earlier, piece.thread, record.ticks);
  }

  const TraceHeader& header_;
  Ticks wait_ticks_;
  std::vector<Entry>& entries_;
  Seen kernel_half_;  // the last one, while it has no user half
  size_t kernel_half_entry_ = 0;
  std::array<Seen, 64> user_halves_;  // Windows' thread ids are multiples of 4.
};

}  // namespace pvanalyze::etl
