#include "pvanalyze/sources/etl/reader.h"

#include <algorithm>
#include <optional>

#include "buffer_index.h"
#include "first_pass.h"
#include "merger.h"
#include "owners.h"
#include "stack_joiner.h"

namespace pvanalyze::etl {
namespace {

// An EventSource's GUID is a hash of its name, which its version bits tell.
bool is_event_source(const Guid& provider) {
  return provider.bytes[7] >> 4 == 5;
}

// Turns the merged records into events.
class EventPass {
 public:
  EventPass(const BufferIndex& index, EventFeed feed, LazyFirstPass first_pass)
      : index_(index),
        feed_(feed),
        first_pass_(std::move(first_pass)),
        types_(feed, need::delivery | need::descriptions | need::processes | need::key_definitions),
        owners_(first_pass_),
        joiner_(feed, index.header(), first_pass_) {}

  PassReport run(const ReadOptions& options) {
    Merger merger(index_, types_, options, Listing::all);
    while (!feed_.stopped()) {
      const MergedRecord* const merged = merger.next();
      if (merged == nullptr) break;
      joiner_.advance_to(merged->record.ticks);
      if (merged->route->role == Role::stack_piece) {  // Most records are, and none of them is an event.
        joiner_.add_piece(*merged, owners_);
        continue;
      }
      learn_from(*merged);
      if (merged->route->awaits_description) describe(*merged->route);
      if (merged->route->is_wanted) deliver(*merged);
      take_stack_from(*merged);
    }
    joiner_.finish();

    PassReport report{merger.last_ticks(), index_.header().clock.to_ms(merger.last_ticks()), index_.damage()};
    report.damage.damaged_blocks += merger.damaged_buffers();
    report.damage.short_payloads = feed_.short_payloads();
    return report;
  }

 private:
  void learn_from(const MergedRecord& merged) {
    const Record& record = merged.record;
    switch (merged.route->role) {
      case Role::manifest:
        return descriptions_.add_manifest_chunk(merged.route->key.guid, record.thread, record.payload);
      case Role::event_info: return descriptions_.add_event_info(record.payload);
      case Role::process_start:
      case Role::process_stop:
      case Role::context_switch: return owners_.follow(merged);
      default: return;
    }
  }

  // A circular recording loses the manifests that were sent at its start, and has them again at its end.
  void describe(Route& route) {
    const Guid& provider = route.key.guid;
    if (route.role != Role::manifest && is_event_source(provider) &&
        descriptions_.provider_name(provider).empty()) {
      types_.settle(route, first_pass_().descriptions());
    } else {
      types_.settle(route, descriptions_);
    }
  }

  void deliver(const MergedRecord& merged) {
    const Record& record = merged.record;
    const ThreadKey owner = owners_.of(merged);
    now_ = std::max(now_, merged.record.ticks);  // A damaged time must not break the order.
    Event event{merged.route->type, now_,         index_.header().clock.to_ms(now_),
                owner.process,      owner.thread, record.payload};
    if (merged.route->wants_context) {
      context_ = {record.activity(), Guid::from(record.extended_data().related_activity), merged.processor};
      event.context = &context_;
    }
    joiner_.add_event(event, merged);
  }

  void take_stack_from(const MergedRecord& merged) {
    if (merged.route->key.has_half_stack) joiner_.add_half_stack(merged);
    switch (merged.route->role) {
      case Role::key_definition: return joiner_.add_key_definition(merged);
      case Role::runtime_event: return joiner_.add_runtime_event(merged);
      case Role::runtime_stack: return joiner_.add_runtime_stack(merged);
      case Role::thread_start: return joiner_.start_thread(merged);
      default: return;
    }
  }

  const BufferIndex& index_;
  EventFeed feed_;
  LazyFirstPass first_pass_;
  Descriptions descriptions_;
  TypeTable types_;
  Owners owners_;
  StackJoiner joiner_;
  Ticks now_ = earliest_ticks;
  EventContext context_;
};

class EtlSource final : public EventSource {
 public:
  explicit EtlSource(std::vector<std::shared_ptr<const Storage>> files) : index_(std::move(files)) {}

  const TraceHeader& header() const override { return index_.header(); }

  PassReport read(Dispatcher& dispatcher, const ReadOptions& options) const override {
    const EventFeed feed(dispatcher);
    feed.set_traits(header().traits);
    const auto first_pass = [this, &options]() -> const FirstPass& {
      return first_pass_ ? *first_pass_ : first_pass_.emplace(index_, options);
    };
    return EventPass(index_, feed, first_pass).run(options);
  }

 private:
  BufferIndex index_;
  mutable std::optional<FirstPass> first_pass_;  // shared by all passes
};

}  // namespace

std::unique_ptr<EventSource> open(std::vector<std::shared_ptr<const Storage>> files) {
  return std::make_unique<EtlSource>(std::move(files));
}

}  // namespace pvanalyze::etl
