#include "merger.h"

#include <algorithm>

namespace pvanalyze::nettrace {
namespace {

constexpr uint32_t forget_threads = 1;
constexpr uint32_t forget_metadata = 2;

struct DispatchRecord {
  EventFeed feed;

  void operator()(const Record& record) const {
    if (!feed.stopped())
      feed.dispatch_to(record.is_count ? Audience::counting : Audience::single, record.event);
  }
};

uint32_t read_sequence_point_flags(ByteReader& reader, bool is_v6) {
  reader.skip(sizeof(Ticks));
  return is_v6 ? reader.u32() : 0;
}

}  // namespace

bool forgets_metadata(const Block& block, Dialect dialect) {
  if (block.kind != BlockKind::sequence_point) return false;
  ByteReader reader(block.content);
  return (read_sequence_point_flags(reader, dialect == Dialect::v6) & forget_metadata) != 0;
}

Merger::Merger(const FileHeader& header, TypeTable& types, EventFeed feed)
    : is_v6_(header.dialect == Dialect::v6),
      types_(types),
      feed_(feed),
      stacks_(feed.stacks(), header.trace.pointer_size),
      threads_(header.trace.process.value_or(ProcessId{0})) {}

void Merger::merge(const std::shared_ptr<Batch>& batch, uint64_t intact_size) {
  size_t first_run = 0;
  for (const DecodedBlock& decoded : batch->blocks) {
    if (decoded.block.end > intact_size) break;
    if (decoded.block.kind == BlockKind::events) {
      merge_events(batch, decoded, first_run);
    } else if (!merge_other_block(decoded.block)) {
      ++report_.damage.damaged_blocks;
      capture_threads_.lose_track();  // What the file has lost, the runtime did not drop.
    }
    first_run = decoded.runs_end;
  }
}

void Merger::release_all() {
  sorter_.release_all(DispatchRecord{feed_});
}

PassReport Merger::finish() {
  release_all();
  report_.damage.lost_events = capture_threads_.lost_events();
  report_.damage.damaged_blocks += stacks_.damaged_blocks();
  return report_;
}

bool Merger::merge_other_block(const Block& block) {
  switch (block.kind) {
    case BlockKind::stacks: stacks_.add_block(block); return true;
    case BlockKind::sequence_point: return read_sequence_point(block.content);
    case BlockKind::threads: return threads_.add_block(block.content);
    case BlockKind::removed_threads: return read_removed_threads(block.content);
    case BlockKind::labels: return labels_.add_block(block.content);
    case BlockKind::damaged: return false;
    default: return true;  // Metadata was read when it was found.
  }
}

void Merger::merge_events(const std::shared_ptr<Batch>& batch, const DecodedBlock& decoded,
                          size_t first_run) {
  report_.last_ticks = std::max(report_.last_ticks, decoded.last_ticks);
  report_.damage.undefined_events += decoded.undefined_events;
  if (decoded.skipped) capture_threads_.lose_track();

  for (size_t at = first_run; at < decoded.runs_end; ++at) {
    const CaptureRun& run = batch->runs[at];
    const uint32_t rank = capture_threads_.saw_events(run.thread, run.first_sequence, run.last_sequence);
    if (feed_.stopped()) continue;
    add_run(batch, run.first_record,
            at + 1 < decoded.runs_end ? batch->runs[at + 1].first_record : decoded.records_end, rank);
  }
  sorter_.release_before(decoded.sorted_ticks, DispatchRecord{feed_});
}

void Merger::add_run(const std::shared_ptr<Batch>& batch, size_t begin, size_t end, uint32_t rank) {
  const std::span<Record> records = std::span(batch->records).first(end).subspan(begin);
  if (is_v6_) resolve_v6(*batch, records);
  for (Record& record : records) {
    prefetch_ahead_for_writing(&record);
    StackId& stack = record.event.stack;
    if (stack != StackId::none) stack = stacks_.resolve(static_cast<uint32_t>(stack));
    if (record.precedence != 0) record.precedence += rank;
    if (record.context != 0) record.event.context = &batch->contexts[record.context - 1];
  }
  sorter_.add(records, batch);
}

void Merger::resolve_v6(Batch& batch, std::span<Record> records) {
  if (records.empty()) return;
  const ThreadId writer =
      threads_.resolve(static_cast<uint64_t>(records.front().event.capture_thread)).thread;
  for (Record& record : records) {
    Event& event = record.event;
    const ThreadKey key = threads_.resolve(static_cast<uint64_t>(event.thread));
    event.process = key.process;
    event.thread = key.thread;
    event.capture_thread = writer;
    const Labels* const labels = labels_.find(record.labels);
    if (labels == nullptr) continue;
    if (labels->version) event.type = &types_.with_version(*event.type, *labels->version);
    if (record.context == 0) continue;
    EventContext& context = batch.contexts[record.context - 1];
    context.activity = labels->activity;
    context.related_activity = labels->related_activity;
  }
}

bool Merger::read_sequence_point(Bytes block) {
  release_all();
  stacks_.forget();
  labels_.forget();

  if (feed_.traits().marks_its_end)
    report_.last_ticks = std::max(report_.last_ticks, ByteReader(block).i64());
  ByteReader reader(block);
  const uint32_t flags = read_sequence_point_flags(reader, is_v6_);
  for (size_t count = reader.backed_count(reader.u32(), is_v6_ ? 2 : 12); count > 0; --count) {
    const uint64_t thread = is_v6_ ? reader.varuint() : reader.u64();
    const auto number = static_cast<uint32_t>(is_v6_ ? reader.varuint() : reader.u32());
    if (!reader.ok()) return false;
    capture_threads_.saw_number(thread, number);
  }
  if ((flags & forget_threads) != 0) {
    threads_.forget();
    capture_threads_.remove_all();
  }
  return reader.ok();
}

bool Merger::read_removed_threads(Bytes block) {
  for (ByteReader reader(block); !reader.empty();) {
    const uint64_t index = reader.varuint();
    const auto number = static_cast<uint32_t>(reader.varuint());
    if (!reader.ok()) return false;
    capture_threads_.saw_number(index, number);
    capture_threads_.remove(index);
    threads_.remove(index);
  }
  return true;
}

}  // namespace pvanalyze::nettrace
