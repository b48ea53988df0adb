#include "first_pass.h"

#include <algorithm>

namespace pvanalyze::etl {

FirstPass::FirstPass(const BufferIndex& index, const ReadOptions& options)
    : header_(index.header()), wait_ticks_(stack_wait_ticks(header_.clock)) {
  Dispatcher nobody;
  TypeTable types(EventFeed(nobody),
                  need::descriptions | need::threads | need::kernel_stacks | need::key_definitions);
  Merger merger(index, types, options, Listing::for_first_pass);
  while (const MergedRecord* const merged = merger.next()) {
    const Record& record = merged->record;
    switch (merged->route->role) {
      case Role::manifest:
        descriptions_.add_manifest_chunk(merged->route->key.guid, record.thread, record.payload);
        break;
      case Role::event_info: descriptions_.add_event_info(record.payload); break;
      case Role::thread_start:
      case Role::thread_other: add_thread(*merged); break;
      case Role::key_definition: add_definition(*merged); break;
      default: add_piece(*merged);
    }
  }
}

void FirstPass::add_thread(const MergedRecord& merged) {
  ByteReader reader(merged.record.payload);
  const uint32_t process = reader.u32();
  const uint32_t thread = reader.u32();
  if (!reader.ok()) return;
  std::vector<Ownership>& owners = threads_[thread];
  if (owners.empty() || owners.back().process != process) owners.push_back({merged.record.ticks, process});
  if (merged.route->role == Role::thread_start) waiting_since_.erase(thread);
}

void FirstPass::add_definition(const MergedRecord& merged) {
  const auto [key, addresses] = KeyDefinition::from(merged.record, header_);
  const StackId stack = stacks_.intern(addresses.bytes, addresses.pointer_size);
  KeyHistory& history = keys_[key];
  if (history.latest_definition == DefinitionNumber::none) {
    history.first_stack = stack;
  } else {
    next_stacks_[index_of(history.latest_definition) - 1] = stack;
  }
  next_stacks_.push_back(StackId::none);
  history.latest_definition = static_cast<DefinitionNumber>(next_stacks_.size());
}

void FirstPass::add_piece(const MergedRecord& merged) {
  const StackPiece piece = StackPiece::from(merged.record, header_);
  const auto is_late_for = [&](Ticks ticks) {
    return is_later_than(merged.record.ticks, ticks, wait_ticks_);
  };
  const auto kept = [&] {
    if (piece.has_key)
      return LatePiece{merged.record.ticks, piece.key(), keys_[piece.key()].latest_definition, {}};
    return LatePiece{
        merged.record.ticks, {}, {}, stacks_.intern(piece.addresses.bytes, piece.addresses.pointer_size)};
  };
  if (is_late_for(piece.event_ticks)) {
    late_pieces_.try_emplace({piece.thread, piece.event_ticks, piece.half == Half::kernel}, kept());
  }
  std::optional<Ticks>& since = waiting_since_[piece.thread];
  if (piece.half == Half::kernel) since = std::min(since.value_or(latest_ticks), piece.event_ticks);
  if (piece.half != Half::user || !since) return;
  if (is_late_for(*since)) late_user_halves_[piece.thread].push_back({*since, kept()});
  since.reset();
}

uint32_t FirstPass::process_of(uint32_t thread, Ticks ticks) const {
  const auto found = threads_.find(thread);
  if (found == threads_.end()) return unknown_id;
  // Before its first event a thread is that event's: samples begin before the list of threads does.
  const std::vector<Ownership>& owners = found->second;
  const auto later = std::partition_point(owners.begin() + 1, owners.end(),
                                          [ticks](const Ownership& owner) { return owner.since <= ticks; });
  return std::prev(later)->process;
}

StackId FirstPass::next_definition_of(const StackKey& key, DefinitionNumber latest) const {
  if (latest != DefinitionNumber::none) {
    return index_of(latest) <= next_stacks_.size() ? next_stacks_[index_of(latest) - 1] : StackId::none;
  }
  const auto found = keys_.find(key);
  return found == keys_.end() ? StackId::none : found->second.first_stack;
}

StackId FirstPass::stack_of(const LatePiece& piece) const {
  return piece.key ? next_definition_of(*piece.key, piece.latest_definition) : piece.stack;
}

StackId FirstPass::late_piece(uint32_t thread, Ticks event_ticks, Half half) const {
  const auto found = late_pieces_.find({thread, event_ticks, half == Half::kernel});
  return found == late_pieces_.end() ? StackId::none : stack_of(found->second);
}

StackId FirstPass::late_user_half_for_waiting(uint32_t thread, Ticks event_ticks) const {
  const auto found = late_user_halves_.find(thread);
  if (found == late_user_halves_.end()) return StackId::none;
  const auto next = std::partition_point(
      found->second.begin(), found->second.end(),
      [event_ticks](const LateUserHalf& late) { return late.piece.ticks < event_ticks; });
  const bool completes = next != found->second.end() && next->waiting_since <= event_ticks;
  return completes ? stack_of(next->piece) : StackId::none;
}

}  // namespace pvanalyze::etl
