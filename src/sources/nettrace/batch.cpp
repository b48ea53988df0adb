#include "batch.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/base/prefetch.h"
#include "pvanalyze/sources/nettrace/record_cursor.h"

namespace pvanalyze::nettrace {
namespace {

// Garbled bytes can pass for records, but seldom with times that fit the block's header.
bool is_plausible(TickRange found, std::optional<TickRange> declared, const Clock& clock) {
  if (!declared || found.first > found.last) return true;
  constexpr double slack_ms = 1000;
  return clock.to_ms(found.first) >= clock.to_ms(declared->first) - slack_ms &&
         clock.to_ms(found.last) <= clock.to_ms(declared->last) + slack_ms;
}

// The list's memory was last read by the core that merges, so it is fetched before it is needed.
template <class Item>
Item& append_to(std::vector<Item>& items, const Item& item) {
  prefetch_ahead_for_writing(items.data() + items.size());
  return items.emplace_back(item);
}

// Decodes the event blocks of one batch.
//
// Most events are only counted, or not wanted at all, so for those the loop does no more than add to a tally.
// One record then stands for each tally. The tallies begin anew wherever their first events could not speak
// for the rest: at another thread, at a step back in time, and at a border that an analyzer has asked for.
class EventDecoder {
 public:
  explicit EventDecoder(Batch& batch)
      : batch_(batch),
        settings_(*batch.settings),
        routes_(*batch.routes),
        tallies_(routes_.usual_ids()),
        needs_record_(tallies_.size(), 1) {
    blank_record_.event.process = settings_.process;
  }

  // False for damage.
  [[gnu::noinline]] bool decode(DecodedBlock& decoded) {
    // Before version 6 all threads are of one process, so a count need not tell them apart.
    const int breaking_flags =
        has_sequence | marks_sorted | (settings_.dialect == Dialect::v6 ? has_thread : 0);
    const std::span<uint32_t> tallies = tallies_;
    const uint8_t* const needs_record = needs_record_.data();
    RecordCursor cursor(decoded.block.content, settings_.dialect);
    const RecordHeader& header = cursor.header();
    const auto count_or_take = [&](size_t id, Bytes payload) {
      if (id < tallies.size() && needs_record[id] == 0) [[likely]] {
        ++tallies[id];
      } else {
        take(header, payload);
      }
    };
    decoded_ = &decoded;
    run_ = nullptr;
    found_ = {latest_ticks, earliest_ticks};
    previous_ticks_ = until_ticks_ = earliest_ticks;
    while (cursor.next()) {
      if (header.has(breaking_flags) || header.ticks < previous_ticks_ || header.ticks >= until_ticks_)
        begin_stretch(header);
      count_or_take(header.metadata_id, cursor.payload());
      cursor.visit_ordinary_records(until_ticks_, count_or_take);
      previous_ticks_ = header.ticks;
      last_sequence_ = header.sequence;
    }
    end_stretch();
    decoded.last_ticks = found_.last;
    return cursor.ok() && is_plausible(found_, cursor.declared_range(), settings_.clock);
  }

 private:
  struct OpenTally {
    uint32_t metadata_id;
    size_t record;
  };

  void begin_stretch(const RecordHeader& header) {
    end_stretch();
    if (header.is_sorted()) decoded_->sorted_ticks = header.ticks;
    if (run_ == nullptr || header.capture_thread != run_->thread ||
        header.sequence != run_->last_sequence + 1) {
      run_ = &batch_.runs.emplace_back(
          CaptureRun{header.capture_thread, header.sequence, header.sequence, batch_.records.size()});
    }
    blank_record_.event.capture_thread = static_cast<ThreadId>(header.capture_thread);
    found_.first = std::min(found_.first, header.ticks);
    const auto border =
        std::upper_bound(settings_.count_borders.begin(), settings_.count_borders.end(), header.ticks);
    until_ticks_ = border == settings_.count_borders.end() ? latest_ticks : *border;
  }

  void end_stretch() {
    if (run_ != nullptr) run_->last_sequence = last_sequence_;
    found_.last = std::max(found_.last, previous_ticks_);
    for (const auto& [id, record] : open_) {
      batch_.records[record].event.count = std::exchange(tallies_[id], 0);
      needs_record_[id] = 1;
    }
    open_.clear();
  }

  // It is not inlined, so that the loop keeps its own state in registers.
  [[gnu::noinline, gnu::flatten]] void take(const RecordHeader& header, Bytes payload) {
    const Route& route = routes_.find(header.metadata_id);
    if (route.type == nullptr) {
      ++decoded_->undefined_events;
      return;
    }
    // An unusual id has no tally, and each of its events is a count of one.
    const uint32_t id = header.metadata_id;
    const bool has_tally = id < tallies_.size();
    if (has_tally && !route.is_wanted_singly) needs_record_[id] = 0;
    if (route.is_counted && (!has_tally || tallies_[id]++ == 0)) [[unlikely]] {
      if (has_tally) open_.push_back({id, batch_.records.size()});
      add_record(route, header, payload).is_count = true;
    }
    if (route.is_wanted_singly) {
      Record& record = add_record(route, header, payload);
      if (route.delivery == Delivery::with_stack) record.event.stack = StackId{header.stack};
    }
  }

  Record& add_record(const Route& route, const RecordHeader& header, Bytes payload) {
    Record& record = append_to(batch_.records, blank_record_);
    record.event.type = route.type;
    record.event.ticks = header.ticks;
    record.event.time_ms = settings_.clock.to_ms(header.ticks);
    record.event.thread = static_cast<ThreadId>(header.thread);
    record.event.payload = payload;
    record.labels = header.labels;
    record.precedence = header.is_sorted() ? 0 : 1;
    if (route.with_context) record.context = add_context(batch_.contexts, header);
    return record;
  }

  static uint32_t add_context(std::vector<EventContext>& contexts, const RecordHeader& header) {
    EventContext& context = append_to(contexts, no_context);
    context.activity = Guid::from(header.activity);
    context.related_activity = Guid::from(header.related_activity);
    constexpr uint32_t unknown_processor = 0xFFFFFFFF;
    if (header.processor != unknown_processor) context.processor = header.processor;
    return static_cast<uint32_t>(contexts.size());
  }

  Batch& batch_;
  const DecodeSettings& settings_;
  const Routes& routes_;
  std::vector<uint32_t> tallies_;      // by metadata id
  std::vector<uint8_t> needs_record_;  // likewise: whether its next event does
  std::vector<OpenTally> open_;
  Record blank_record_;  // has what the records of a stretch share

  // Of the block that is being decoded.
  DecodedBlock* decoded_ = nullptr;
  CaptureRun* run_ = nullptr;
  uint32_t last_sequence_ = 0;
  TickRange found_;
  Ticks previous_ticks_ = 0;
  Ticks until_ticks_ = 0;  // the next border
};

}  // namespace

void Batch::clear() {
  routes.reset();
  blocks.clear();
  runs.clear();
  records.clear();
  contexts.clear();
}

void Batch::run() {
  EventDecoder decoder(*this);
  for (DecodedBlock& decoded : blocks) {
    const size_t first_run = runs.size();
    const size_t first_record = records.size();
    if (decoded.block.kind == BlockKind::events && !decoded.skipped && !decoder.decode(decoded)) {
      decoded.block.kind = BlockKind::damaged;
      runs.resize(first_run);
      records.resize(first_record);
    }
    decoded.runs_end = runs.size();
    decoded.records_end = records.size();
  }
}

}  // namespace pvanalyze::nettrace
