#include "merger.h"

#include <algorithm>

#include "pvanalyze/base/heap.h"
#include "pvanalyze/base/limits.h"
#include "pvanalyze/base/prefetch.h"

namespace pvanalyze::etl {
namespace {

constexpr size_t batch_bytes = size_t{224} << 10;  // four buffers of the usual size
constexpr size_t batches_ahead = 4;  // for each thread: the processors fill their buffers at about one time
constexpr size_t release_step = size_t{4} << 20;

}  // namespace

// False at the end.
bool Merger::choose_leader() {
  if (!heap_.empty()) put_leader_back();
  for (;;) {
    if (needs_ != types_.needs()) [[unlikely]] {
      needs_ = types_.needs();
      heap_.clear();
      for (Cursor& cursor : open_) enter(cursor);
    }
    if (!is_buffer_due()) break;
    open_buffer();
  }
  if (heap_.empty()) return false;

  current_.processor = heap_.front().cursor->processor;
  lead_end_ticks_ = next_buffer_ticks_;
  if (heap_.size() > 1) lead_end_ticks_ = std::min(lead_end_ticks_, heap_[1].ticks);
  if (heap_.size() > 2) lead_end_ticks_ = std::min(lead_end_ticks_, heap_[2].ticks);
  return true;
}

inline void Merger::put_leader_back() {
  Head head = heap_.front();
  if (const Cursor& leader = *head.cursor; leader.has_due()) {
    head.ticks = leader.due->ticks;
    // For its next turns. Another core has written these, and the processor does not foresee so many
    // interleaved streams.
    const uint8_t* const record = &leader.records[leader.due->offset];
    prefetch_ahead<3 * cache_line_size>(&*leader.due);
    prefetch_ahead<1 * cache_line_size>(record);
    prefetch_ahead<2 * cache_line_size>(record);
    prefetch_ahead<3 * cache_line_size>(record);
    prefetch_ahead<4 * cache_line_size>(record);
    prefetch_ahead<5 * cache_line_size>(record);
  } else {
    head = heap_.back();
    heap_.pop_back();
  }
  if (!heap_.empty())
    replace_top(heap_, head, [](const Head& a, const Head& b) { return a.comes_before(b); });
}

inline bool Merger::is_buffer_due() const {
  if (!heap_.empty() && heap_.front().ticks < next_buffer_ticks_) [[likely]] {
    return false;
  }
  if (opened_ == index_.buffers().size()) return false;
  if (heap_.empty()) return true;
  const Buffer& buffer = index_.buffers()[opened_];
  const auto [ticks, cursor] = heap_.front();
  return std::pair(buffer.first_ticks, buffer.rank) < std::pair(ticks, cursor->rank);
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
    const bool is_over = !cursor->has_due() && cursor->last_ticks <= now;
    if (is_over && cursor->owner.use_count() == 1) spare_batches_.push_back(cursor->owner->batch);
    cursor = is_over ? open_.erase(cursor) : std::next(cursor);
  }
}

void Merger::take_batch() {
  while (submitted_ < index_.buffers().size() && pool_.size() < batches_ahead * options_.threads)
    submit_batch();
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

void Merger::enter(Cursor& cursor) {
  if (!cursor.seek(needs_)) return;
  heap_.push_back({cursor.due->ticks, &cursor});
  std::push_heap(heap_.begin(), heap_.end(), [](const Head& a, const Head& b) { return b.comes_before(a); });
}

}  // namespace pvanalyze::etl
