#include "batch.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/base/prefetch.h"
#include "record_cursor.h"

namespace pvanalyze::nettrace {
namespace {

// Lets one record stand for its like, for those who only count. A group holds the records of one type until
// something happens after which the first could not speak for the rest; then all groups close.
class CountGroups {
 public:
  CountGroups(const std::vector<Ticks>& borders, uint32_t route_count, std::vector<Record>& records)
      : borders_(borders), records_(records), counts_(route_count) {}

  // False if the record begins a group, and so has to be the next that is added to the records.
  bool join(const Route& route, Ticks ticks, uint64_t process_hint) {
    uint32_t& count = counts_[route.slot];
    if (count > 0 && ticks >= from_ && ticks < until_ && process_hint == process_hint_) [[likely]] {
      ++count;
      return true;
    }
    open(route, ticks, process_hint);
    return false;
  }

  // Writes each group's count into its record.
  [[gnu::noinline]] void close_all() {
    for (const auto& [slot, record] : open_) records_[record].event.count = std::exchange(counts_[slot], 0);
    open_.clear();
  }

 private:
  struct Group {
    uint32_t slot;
    size_t record;
  };

  [[gnu::noinline]] void open(const Route& route, Ticks ticks, uint64_t process_hint) {
    if (ticks < from_ || ticks >= until_ || process_hint != process_hint_) {
      close_all();
      const auto border = std::upper_bound(borders_.begin(), borders_.end(), ticks);
      until_ = border == borders_.end() ? latest_ticks : *border;
      process_hint_ = process_hint;
    }
    from_ = ticks;
    counts_[route.slot] = 1;
    open_.push_back({route.slot, records_.size()});
  }

  const std::vector<Ticks>& borders_;
  std::vector<Record>& records_;
  std::vector<uint32_t> counts_;  // by route; 0 without an open group
  std::vector<Group> open_;
  Ticks from_ = earliest_ticks;  // a record may join from the latest group's start up to the next border
  Ticks until_ = earliest_ticks;
  uint64_t process_hint_ = 0;
};

// Garbled bytes can pass for records, but seldom with times that fit the block's header.
bool is_plausible(TickRange found, std::optional<TickRange> declared, const Clock& clock) {
  if (!declared || found.first > found.last) return true;
  constexpr double slack_ms = 1000;
  return clock.to_ms(found.first) >= clock.to_ms(declared->first) - slack_ms &&
         clock.to_ms(found.last) <= clock.to_ms(declared->last) + slack_ms;
}

// The list's memory was last read by the core that merges, so it is fetched before it is needed.
template <class Item>
Item& append_to(std::vector<Item>& items) {
  constexpr size_t lead = 12;
  if (items.size() + lead < items.capacity()) prefetch_for_writing(items.data() + items.size() + lead);
  return items.emplace_back();
}

// The next two are not inlined, and take values, so that the loop below keeps its state in registers.
[[gnu::noinline]] CaptureRun& start_run(Batch& batch, uint64_t capture_thread, uint32_t sequence) {
  return batch.runs.emplace_back(CaptureRun{capture_thread, sequence, sequence, batch.records.size()});
}

[[gnu::noinline]] uint32_t add_context(Batch& batch, Bytes activity, Bytes related_activity,
                                       uint32_t processor) {
  EventContext& context = append_to(batch.contexts);
  context.activity = Guid::from(activity);
  context.related_activity = Guid::from(related_activity);
  constexpr uint32_t unknown_processor = 0xFFFFFFFF;
  if (processor != unknown_processor) context.processor = processor;
  return static_cast<uint32_t>(batch.contexts.size());
}

void add_record(Batch& batch, const Route& route, const RecordHeader& header, Bytes payload) {
  Record& record = append_to(batch.records);
  record.event.type = route.type;
  record.event.ticks = header.ticks;
  record.event.time_ms = batch.settings->clock.to_ms(header.ticks);
  record.event.thread = static_cast<ThreadId>(header.thread);
  record.event.payload = payload;
  record.stack = route.delivery == Delivery::with_stack ? header.stack : 0;
  record.labels = header.labels;
  record.precedence = header.is_sorted() ? 0 : 1;
  if (route.with_context)
    record.context = add_context(batch, header.activity, header.related_activity, header.processor);
}

[[gnu::noinline, gnu::flatten]] bool decode_events(Batch& batch, DecodedBlock& decoded, CountGroups& groups) {
  const Routes& routes = *batch.routes;
  // Before version 6 all threads are of one process, so a count need not tell them apart.
  const uint64_t process_mask = batch.settings->dialect == Dialect::v6 ? ~uint64_t{0} : 0;
  RecordCursor cursor(decoded.block.content, batch.settings->dialect);
  const RecordHeader& header = cursor.header();
  TickRange found{latest_ticks, earliest_ticks};
  CaptureRun* run = nullptr;
  while (cursor.next()) {
    if (run == nullptr || header.is_renumbered() || header.is_sorted()) [[unlikely]] {
      if (header.is_sorted()) decoded.sorted_ticks = header.ticks;
      if (run == nullptr || header.capture_thread != run->thread ||
          header.sequence != run->last_sequence + 1) {
        groups.close_all();
        run = &start_run(batch, header.capture_thread, header.sequence);
      }
    }
    run->last_sequence = header.sequence;
    found.first = std::min(found.first, header.ticks);
    found.last = std::max(found.last, header.ticks);

    const Route& route = routes.find(header.metadata_id);
    if (route.delivery == Delivery::none) [[likely]] {
      if (route.type == nullptr) [[unlikely]] {
        ++decoded.undefined_events;
      }
    } else if (route.delivery != Delivery::counted ||
               !groups.join(route, header.ticks, header.thread & process_mask)) [[unlikely]] {
      add_record(batch, route, header, cursor.payload());
    }
  }
  groups.close_all();
  decoded.last_ticks = found.last;
  return cursor.ok() && is_plausible(found, cursor.declared_range(), batch.settings->clock);
}

}  // namespace

void Batch::clear() {
  routes.reset();
  blocks.clear();
  runs.clear();
  records.clear();
  contexts.clear();
}

void Batch::run() {
  CountGroups groups(settings->count_borders, routes->size(), records);
  for (DecodedBlock& decoded : blocks) {
    const size_t first_run = runs.size();
    const size_t first_record = records.size();
    if (decoded.block.kind == BlockKind::events && !decoded.skipped &&
        !decode_events(*this, decoded, groups)) {
      decoded.block.kind = BlockKind::damaged;
      runs.resize(first_run);
      records.resize(first_record);
    }
    decoded.runs_end = runs.size();
    decoded.records_end = records.size();
  }
}

}  // namespace pvanalyze::nettrace
