#include "merger.h"

#include <algorithm>

#include "pvanalyze/base/heap.h"
#include "pvanalyze/base/limits.h"
#include "pvanalyze/base/prefetch.h"

namespace pvanalyze::etl {
namespace {

constexpr size_t batch_bytes = size_t{224} << 10;  // four buffers of the usual size
constexpr size_t release_step = size_t{4} << 20;
constexpr size_t entries_ahead = 24;  // these two are prefetched
constexpr size_t records_ahead = 8;

}  // namespace

const MergedRecord* Merger::next() {
  for (;;) {
    if (needs_ != types_.needs()) [[unlikely]] {
      needs_ = types_.needs();
      heap_.clear();
      for (Cursor& cursor : open_) enter(cursor);
    }
    if (!is_buffer_due()) break;
    open_buffer();
  }
  if (heap_.empty()) return nullptr;

  Cursor& cursor = *heap_.front().cursor;
  const Entry& entry = cursor.entries[cursor.due];
  current_.position = {entry.ticks, cursor.rank, entry.offset};
  current_.route = cursor.routes[entry.type];
  current_.processor = cursor.processor;
  RecordReader reader(cursor.records.subspan(entry.offset));
  if (!reader.next_if_perfinfo(current_.record)) reader.next(current_.record);

  cursor.passed = cursor.due + 1;
  Head head{};
  if (!seek(cursor, head)) {
    head = heap_.back();
    heap_.pop_back();
  }
  const auto comes_before = [](const Head& a, const Head& b) { return a.position < b.position; };
  if (!heap_.empty()) replace_top(heap_, head, comes_before);
  return &current_;
}

inline bool Merger::is_buffer_due() const {
  if (!heap_.empty() && heap_.front().position.ticks < next_buffer_ticks_) [[likely]] {
    return false;
  }
  if (opened_ == index_.buffers().size()) return false;
  const Buffer& buffer = index_.buffers()[opened_];
  return heap_.empty() || Position{buffer.first_ticks, buffer.rank, 0} < heap_.front().position;
}

void Merger::open_buffer() {
  const Buffer& buffer = index_.buffers()[opened_++];
  close_buffers_before(buffer.first_ticks);
  next_buffer_ticks_ =
      opened_ < index_.buffers().size() ? index_.buffers()[opened_].first_ticks : latest_ticks;
  if (open_.size() == limits::open_buffers) {
    limits::refuse("the number of buffers whose times overlap", limits::open_buffers);
  }

  if (!newest_) take_batch();
  const DecodedBuffer& decoded = newest_->batch->decoded()[opened_of_newest_++];
  last_ticks_ = std::max(last_ticks_, decoded.last_ticks);
  if (decoded.is_damaged) ++damaged_buffers_;
  enter(open_.emplace_back(Cursor{decoded, newest_->routes, newest_}));
  if (opened_of_newest_ == newest_->batch->decoded().size()) newest_.reset();

  unreleased_bytes_ += buffer.stored.size();
  if (unreleased_bytes_ < release_step) return;
  unreleased_bytes_ = 0;
  index_.release_pages();
  if (options_.progress) {
    options_.progress(static_cast<double>(opened_) / static_cast<double>(index_.buffers().size()));
  }
}

void Merger::close_buffers_before(Ticks now) {
  for (auto cursor = open_.begin(); cursor != open_.end();) {
    const bool is_over = cursor->due == cursor->entries.size() && cursor->last_ticks <= now;
    if (is_over && cursor->owner.use_count() == 1) spare_batches_.push_back(cursor->owner->batch);
    cursor = is_over ? open_.erase(cursor) : std::next(cursor);
  }
}

void Merger::take_batch() {
  while (submitted_ < index_.buffers().size() && pool_.size() < 2 * options_.threads) submit_batch();
  newest_ = std::make_shared<RoutedBatch>(RoutedBatch{pool_.take(), {}});
  opened_of_newest_ = 0;
  for (const TypeKey& key : newest_->batch->types()) newest_->routes.push_back(&types_.route_for(key));
}

void Merger::submit_batch() {
  const std::vector<Buffer>& buffers = index_.buffers();
  const size_t first = submitted_;
  for (size_t bytes = 0; submitted_ < buffers.size() && bytes < batch_bytes;) {
    bytes += buffers[submitted_++].size;
  }
  if (spare_batches_.empty()) spare_batches_.push_back(std::make_shared<Batch>(index_.header(), listing_));
  spare_batches_.back()->assign(std::span(buffers).subspan(first, submitted_ - first));
  pool_.submit(std::move(spare_batches_.back()));
  spare_batches_.pop_back();
}

// Finds the cursor's next entry that is needed. False if there is none.
[[gnu::always_inline]] inline bool Merger::seek(Cursor& cursor, Head& head) const {
  const std::span<const Entry> entries = cursor.entries;
  size_t due = cursor.passed;
  while (due < entries.size() && (cursor.routes[entries[due].type]->serves & needs_) == 0) ++due;
  cursor.due = due;
  if (due == entries.size()) return false;
  // Another core has written these, and the processor does not foresee so many interleaved streams.
  if (due + entries_ahead < entries.size()) {
    prefetch(&entries[due + entries_ahead]);
    prefetch(cursor.records.data() + entries[due + records_ahead].offset);
  }
  head = {{entries[due].ticks, cursor.rank, entries[due].offset}, &cursor};
  return true;
}

void Merger::enter(Cursor& cursor) {
  Head head{};
  if (!seek(cursor, head)) return;
  heap_.push_back(head);
  std::push_heap(heap_.begin(), heap_.end(),
                 [](const Head& a, const Head& b) { return b.position < a.position; });
}

}  // namespace pvanalyze::etl
