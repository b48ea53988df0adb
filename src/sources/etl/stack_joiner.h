// Gives events their stacks. Those come in later records (see stack_piece.h), so events are held for a short
// stretch of the trace's time, and then dispatched in their order. While nobody wants a stack, nothing is
// held.
#pragma once

#include <optional>
#include <vector>

#include "first_pass.h"
#include "joined_stacks.h"
#include "owners.h"
#include "ring.h"
#include "stack_piece.h"

namespace pvanalyze::etl {

class StackJoiner {
 public:
  StackJoiner(EventFeed feed, const TraceHeader& header, const LazyFirstPass& first_pass)
      : feed_(feed),
        header_(header),
        first_pass_(first_pass),
        wait_ticks_(stack_wait_ticks(header.clock)),
        joined_(feed.stacks(), first_pass) {}

  // Dispatches the events that have waited long enough by that time. It lets a few gather, since a run of
  // them goes faster than one at a time between other work.
  void advance_to(Ticks ticks) {
    if (!has_waited(ticks, wait_ticks_ + wait_ticks_ / 4)) return;
    while (has_waited(ticks, wait_ticks_)) release_oldest();
  }

  void finish() {
    while (!held_.empty()) release_oldest();
  }

  void add_event(const Event& event, const MergedRecord& merged);

  // These take records whether anyone wants them or not, after `add_event` if someone does.
  [[gnu::flatten]] void add_piece(const MergedRecord& merged, const Owners& owners);
  void add_key_definition(const MergedRecord& merged);
  void add_runtime_event(const MergedRecord& merged);
  void add_runtime_stack(const MergedRecord& merged);
  void add_half_stack(const MergedRecord& merged);
  void start_thread(const MergedRecord& merged);

 private:
  static constexpr size_t most_held_bytes = size_t{32} << 20;

  using Serial = uint64_t;  // an event's number in the ring

  struct Held {
    Event event;
    const Route* route;
    StackParts parts;
    Serial earlier_waiting;
    std::optional<uint32_t> waits_on;  // the thread whose user half it needs
    uint16_t processor;
    std::vector<uint8_t> payload;
    EventContext context;
  };

  struct KeyState {
    DefinitionNumber latest_definition;
    std::optional<StackId> next_definition;
  };

  // Whether the oldest event has waited that long, or must go to make room.
  bool has_waited(Ticks now, Ticks wait) const {
    return !held_.empty() &&
           (is_later_than(now, held_[held_.first()].event.ticks, wait) || held_bytes_ > most_held_bytes);
  }

  StackPart part_of(const StackKey& key);
  Serial owner_of(const StackPiece& piece, uint16_t processor) const;
  [[gnu::noinline]] StackPart part_of(const Addresses& addresses);
  void give(Serial serial, StackPart part, Half half, uint32_t thread);
  bool has_waiting_events(uint32_t thread) const;
  void complete_waiting(uint32_t thread, StackPart user_half);
  void add_late_pieces(Held& held) const;
  void release_oldest();

  EventFeed feed_;
  const TraceHeader& header_;
  const LazyFirstPass& first_pass_;
  Ticks wait_ticks_;
  Ring<Held> held_;
  size_t held_bytes_ = 0;
  HashMap<uint32_t, Serial> last_waiting_;  // these two by thread
  HashMap<uint32_t, Serial> last_runtime_event_;
  HashMap<StackKey, KeyState> keys_;
  uint32_t definitions_ = 0;
  JoinedStacks joined_;
};

}  // namespace pvanalyze::etl
