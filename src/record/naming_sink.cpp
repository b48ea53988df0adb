#include "pvanalyze/record/naming_sink.h"

#include <algorithm>
#include <utility>

namespace pvanalyze::record {
namespace {

struct IlMapListed : clr::View<IlMapListed, clr::rundown(150)> {};

// The lines are numbered apart from the probes' events, under another thread that cannot exist.
constexpr uint64_t lines_thread = 0x7FFF'FF01;
constexpr size_t full_lines_block_size = 60'000;

}  // namespace

NamingSink::NamingSink(PdbSearch pdbs, TraceSink& next) : pdbs_(std::move(pdbs)), next_(next) {
  reader_.events().on<IlMapListed>([this](const Event& event, const IlMapListed& /*map*/) {
    roles_[event.payload.data()] = Role::il_map;
  });
  reader_.events().on<clr::MethodListed>([this](const Event& event, const clr::MethodListed& method) {
    // The first stays in any case, since it shows readers that the methods were listed.
    const bool is_needed = !std::exchange(has_listed_method_, true) || methods_.needs(method.code);
    roles_[event.payload.data()] = is_needed ? Role::needed_method : Role::unneeded_method;
  });
}

void NamingSink::begin(const TraceHeader& header) {
  pointer_size_ = header.pointer_size;
  latest_ticks_ = header.clock.start_ticks;
  reader_.begin(header);
  next_.begin(header);
}

void NamingSink::add(const TraceBlock& block) {
  roles_.clear();
  reader_.add(block);
  if (block.kind == BlockKind::stacks) methods_.add_stacks(block, pointer_size_);
  if (const std::optional<nettrace::TickRange> time = block.time())
    latest_ticks_ = std::max(latest_ticks_, time->last);

  if (!has_listed_method_ && !held_map_ && roles_.empty()) return next_.add(block);
  if (block.kind == BlockKind::events) return add_needed_events(block);
  if (block.kind == BlockKind::sequence_point) {
    release_map(true);
    flush();
  }
  numbers_.keep(block, next_);
}

void NamingSink::add_needed_events(const TraceBlock& block) {
  for (nettrace::RecordCursor cursor = block.records(); cursor.next();) {
    const Bytes payload = cursor.payload();
    const auto found = roles_.find(payload.data());
    const Role role = found == roles_.end() ? Role::other : found->second;
    release_map(role != Role::unneeded_method);
    if (role == Role::il_map) {
      held_map_ = {cursor.header(), {payload.begin(), payload.end()}};
      held_map_->header.activity = held_map_->header.related_activity = {};  // They point into the block.
    } else {
      put(role != Role::unneeded_method, cursor.header(), payload);
    }
  }
  flush();
}

void NamingSink::release_map(bool is_needed) {
  if (held_map_) put(is_needed, held_map_->header, held_map_->payload);
  held_map_.reset();
}

void NamingSink::put(bool is_needed, const nettrace::RecordHeader& header, Bytes payload) {
  if (!is_needed) return numbers_.drop(header);
  kept_.add(numbers_.keep(header), payload);
}

void NamingSink::flush() {
  if (kept_.size() > 0) next_.add({BlockKind::events, std::exchange(kept_, {}).content().bytes()});
}

void NamingSink::end(bool is_whole) {
  release_map(true);
  flush();
  add_lines(is_whole);
  next_.end(is_whole);
}

void NamingSink::add_lines(bool is_whole) {
  nettrace::RecordHeader header{.metadata_id = collector::MethodLines::metadata_id,
                                .capture_thread = lines_thread,
                                .thread = static_cast<uint64_t>(no_thread),
                                .ticks = latest_ticks_,
                                .processor = UINT32_MAX};
  for (const auto& [module, tokens] : methods_.tokens()) {
    for (const collector::MethodLines& lines : pdbs_.lines_of(methods_.module(module), tokens, notes_)) {
      if (++header.sequence == 1) {
        nettrace::RecordWriter definition;
        definition.add_definition(collector::definition_of<collector::MethodLines>());
        next_.add({BlockKind::metadata, definition.content().bytes()});
      }
      kept_.add(header, collector::payload_of(lines));
      if (kept_.size() > full_lines_block_size) flush();
    }
  }
  flush();
  // Other readers hold back the events that no sequence point follows.
  if (is_whole && header.sequence > 0)
    next_.add({BlockKind::sequence_point, nettrace::SequencePoint{latest_ticks_}.content().bytes()});
}

}  // namespace pvanalyze::record
