#include "stack_joiner.h"

#include <algorithm>
#include <utility>

namespace pvanalyze::etl {

void StackJoiner::add_event(const Event& event, const MergedRecord& merged) {
  const Route& route = *merged.route;
  if (held_.empty() && !route.wants_stack) return feed_.dispatch(event);
  Held& held = held_.push();
  held.event = event;
  held.route = &route;
  held.parts = {};
  held.waits_on.reset();
  held.processor = merged.processor;
  held.payload.assign(event.payload.begin(), event.payload.end());
  if (route.wants_context) held.context = *event.context;
  held_bytes_ += sizeof(Held) + held.payload.size();
  if (!route.wants_stack) return;

  const Record& record = merged.record;
  if (route.role == Role::sample)
    held.parts.sampled_address = ByteReader(record.payload).unsigned_of(record.pointer_size);
  if (!record.has_extended_data()) return;
  const ExtendedData extended = record.extended_data();
  const Addresses addresses = Addresses::in(extended.stack, extended.stack_pointer_size);
  give(held_.last(), part_of(addresses), addresses.half(header_), record.thread);
}

void StackJoiner::add_piece(const MergedRecord& merged, const Owners& owners) {
  if (held_.empty()) return;
  const StackPiece piece = StackPiece::from(merged.record, header_);
  const Serial serial = owner_of(piece, merged.processor);
  const bool completes = piece.half == Half::user && has_waiting_events(piece.thread);
  if (serial == 0 && !completes) return;

  const StackPart part = piece.has_key ? part_of(piece.key()) : part_of(piece.addresses);
  if (completes) complete_waiting(piece.thread, part);
  Held* const held = held_.find(serial);
  if (held == nullptr) return;
  give(serial, part, piece.half, piece.thread);
  if (held->route->is_of_running_thread && held->event.thread == no_thread) {
    const ThreadKey owner = owners.of(piece.process, piece.thread);
    held->event.process = owner.process;
    held->event.thread = owner.thread;
  }
}

// The last event with the piece's ticks on its thread, or failing that on its processor. 0 if there is none.
inline StackJoiner::Serial StackJoiner::owner_of(const StackPiece& piece, uint16_t processor) const {
  constexpr size_t most_at_one_tick = 256;
  // Most pieces are for one of the newest events, so the search gallops back from there.
  Serial serial = held_.last();
  for (Serial step = 1; serial >= held_.first() && held_[serial].event.ticks > piece.event_ticks;) {
    const bool can_leap =
        serial - held_.first() >= step && held_[serial - step].event.ticks > piece.event_ticks;
    serial -= can_leap ? step : 1;
    step = can_leap ? 2 * step : 1;
  }
  Serial on_processor = 0;
  for (size_t tried = 0; serial >= held_.first() && tried < most_at_one_tick; ++tried, --serial) {
    const Held& held = held_[serial];
    if (held.event.ticks != piece.event_ticks) break;
    if (!held.route->wants_stack) continue;
    if (held.event.thread == ThreadId{piece.thread} && (piece.thread != 0 || held.processor == processor))
      return serial;
    if (on_processor == 0 && held.processor == processor) on_processor = serial;
  }
  return on_processor;
}

void StackJoiner::add_key_definition(const MergedRecord& merged) {
  keys_[KeyDefinition::from(merged.record, header_).key] = {DefinitionNumber{++definitions_}, std::nullopt};
}

StackPart StackJoiner::part_of(const StackKey& key) {
  KeyState& state = keys_[key];
  if (!state.next_definition)
    state.next_definition = first_pass_().next_definition_of(key, state.latest_definition);
  return {*state.next_definition, true};
}

// The runtime writes a stack right after the event that it belongs to, which may be one that nobody wants.
void StackJoiner::add_runtime_event(const MergedRecord& merged) {
  if (held_.empty()) return;
  last_runtime_event_[merged.record.thread] = merged.route->wants_stack ? held_.last() : 0;
}

void StackJoiner::add_runtime_stack(const MergedRecord& merged) {
  const Record& record = merged.record;
  const auto last = last_runtime_event_.find(record.thread);
  Held* const held = last == last_runtime_event_.end() ? nullptr : held_.find(last->second);
  if (held == nullptr || !held->parts.user.empty()) return;
  ByteReader reader(record.payload);
  reader.skip(4);
  const uint64_t size = uint64_t{reader.u32()} * record.pointer_size;
  const Bytes addresses = reader.bytes(std::min<uint64_t>(size, reader.remaining()));
  held->parts.user = part_of(Addresses::in(addresses, record.pointer_size));
}

void StackJoiner::add_half_stack(const MergedRecord& merged) {
  const ExtendedData extended = merged.record.extended_data();
  const Addresses addresses = Addresses::in(extended.stack, extended.stack_pointer_size);
  if (!held_.empty() && addresses.half(header_) == Half::user)
    complete_waiting(merged.record.thread, part_of(addresses));
}

// What an earlier thread with this id was waiting for will never come.
void StackJoiner::start_thread(const MergedRecord& merged) {
  ByteReader reader(merged.record.payload);
  reader.skip(4);
  complete_waiting(reader.u32(), {});
}

StackPart StackJoiner::part_of(const Addresses& addresses) {
  return {feed_.stacks().intern(addresses.bytes, addresses.pointer_size), false};
}

inline void StackJoiner::give(Serial serial, StackPart part, Half half, uint32_t thread) {
  Held& held = held_[serial];
  StackPart& place = half == Half::kernel ? held.parts.kernel : held.parts.user;
  if (place.empty()) place = part;
  if (half != Half::kernel) joined_.prefetch(held.parts);
  if (half != Half::kernel || held.waits_on || !held.parts.user.empty()) return;
  held.waits_on = thread;
  held.earlier_waiting = std::exchange(last_waiting_[thread], serial);
}

inline bool StackJoiner::has_waiting_events(uint32_t thread) const {
  const auto last = last_waiting_.find(thread);
  return last != last_waiting_.end() && last->second >= held_.first();
}

void StackJoiner::complete_waiting(uint32_t thread, StackPart user_half) {
  const auto last = last_waiting_.find(thread);
  if (last == last_waiting_.end()) return;
  for (Held* held = held_.find(std::exchange(last.value(), 0)); held != nullptr;
       held = held_.find(held->earlier_waiting)) {
    if (held->parts.user.empty()) held->parts.user = user_half;
    joined_.prefetch(held->parts);
    held->waits_on.reset();
  }
}

void StackJoiner::add_late_pieces(Held& held) const {
  StackParts& parts = held.parts;
  // Only the kernel's own events are worth a first pass: most events of other providers have no stack at all.
  if (held.route->key.family != Family::kernel && !held.waits_on) return;
  const FirstPass& first_pass = first_pass_();
  const uint32_t thread = held.waits_on.value_or(static_cast<uint32_t>(held.event.thread));
  if (parts.kernel.empty()) {
    parts.kernel = {first_pass.late_piece(thread, held.event.ticks, Half::kernel), true};
    if (!parts.kernel.empty()) held.waits_on = thread;
  }
  if (held.waits_on) parts.user = {first_pass.late_user_half_for_waiting(thread, held.event.ticks), true};
  if (parts.user.empty()) parts.user = {first_pass.late_piece(thread, held.event.ticks, Half::user), true};
}

void StackJoiner::release_oldest() {
  constexpr size_t most_kept_bytes = 256;  // in a slot, for the next event
  Held& held = held_[held_.first()];
  if (held.route->wants_stack) {
    if (held.parts.user.empty()) add_late_pieces(held);
    held.event.stack = joined_.stack_of(held.parts);
  }
  held.event.payload = held.payload;
  if (held.route->wants_context) held.event.context = &held.context;
  feed_.dispatch(held.event);
  held_bytes_ -= sizeof(Held) + held.payload.size();
  if (held.payload.size() > most_kept_bytes) held.payload = std::vector<uint8_t>();
  held_.pop();
}

}  // namespace pvanalyze::etl
