// A pass has three steps. The calling thread finds blocks and reads the metadata, a little ahead; any thread
// decodes a batch of blocks; the calling thread merges the batches in file order. Where a batch ends does not
// depend on the number of threads, so neither does any result.
//
// When a stream has nothing more for now, all that has come is merged before the pass waits for it.
#include <algorithm>
#include <chrono>
#include <utility>

#include "merger.h"
#include "passes.h"
#include "pvanalyze/base/ordered_pool.h"
#include "pvanalyze/sources/nettrace/record_cursor.h"

namespace pvanalyze::nettrace {
namespace {

constexpr size_t batch_bytes = size_t{256} << 10;
constexpr size_t most_batches_ahead = 24;

// A smaller file takes a few milliseconds at most. It is always read to the end, which keeps its count of
// lost events exact under a window or a limit.
constexpr size_t shortcuts_from_bytes = size_t{16} << 20;

// How long blocks that have come may wait for others to fill their batch.
constexpr std::chrono::milliseconds gathering_time{20};

// After a stop, how long a small stream may take to bring its end.
constexpr std::chrono::milliseconds time_to_end{1000};

bool is_large_file(const input::ByteWindow& window) {
  return window.storage() != nullptr && window.storage()->bytes().size() >= shortcuts_from_bytes;
}

class BatchMaker {
 public:
  BatchMaker(BlockScanner& scanner, const FileHeader& header, TypeTable& types, EventFeed feed, bool may_skip)
      : scanner_(scanner),
        types_(types),
        window_(may_skip ? feed.window() : Window()),
        settings_{header.dialect, header.trace.clock, header.trace.process.value_or(ProcessId{0}),
                  feed.count_borders(header.trace.clock)} {}

  // Null at the end of the trace, and if no block comes before the deadline.
  std::shared_ptr<Batch> next(input::Deadline deadline) {
    std::shared_ptr<Batch> batch = empty_batch();
    bool forget = false;
    while (!forget && offset_ < batch_start_ + batch_bytes && scanner_.next_arrives(deadline)) {
      const std::optional<Block> block = scanner_.next();
      ended_ = !block;
      if (!block) break;
      offset_ = block->end;
      batch->blocks.push_back(prepare(*block));
      forget = forgets_metadata(*block, settings_.dialect);
    }
    if (batch->blocks.empty()) return nullptr;
    batch_start_ = offset_;
    batch->settings = &settings_;
    batch->routes = types_.snapshot();
    if (forget) types_.forget();
    return batch;
  }

  bool has_ended() const { return ended_; }

 private:
  // A batch that nobody holds any more is used again: fresh memory costs more than filling it does.
  std::shared_ptr<Batch> empty_batch() {
    return {take_spare().release(), [this](Batch* done) { spare_.emplace_back(done); }};
  }

  std::unique_ptr<Batch> take_spare() {
    if (spare_.empty()) return std::make_unique<Batch>();
    for (const std::unique_ptr<Batch>& spare : spare_) spare->clear();
    std::unique_ptr<Batch> batch = std::move(spare_.back());
    spare_.pop_back();
    return batch;
  }

  DecodedBlock prepare(const Block& block) {
    DecodedBlock decoded{block};
    if (block.kind == BlockKind::metadata && !types_.add_block(block.content)) {
      decoded.block.kind = BlockKind::damaged;
    }
    // A type is defined before its first event. So until one is that matters outside the window, such as the
    // rundown's, no block outside the window can matter.
    if (block.kind == BlockKind::events && !types_.needs_whole_trace()) {
      const std::optional<TickRange> range = RecordCursor(block.content, settings_.dialect).declared_range();
      const Clock& clock = settings_.clock;
      decoded.skipped = range && !window_.overlaps(clock.to_ms(range->first), clock.to_ms(range->last));
      if (decoded.skipped) decoded.last_ticks = range->last;
    }
    return decoded;
  }

  BlockScanner& scanner_;
  TypeTable& types_;
  Window window_;
  DecodeSettings settings_;
  std::vector<std::unique_ptr<Batch>> spare_;
  uint64_t batch_start_ = 0;
  uint64_t offset_ = 0;
  bool ended_ = false;
};

class NettracePass {
 public:
  NettracePass(input::ByteWindow& window, const FileHeader& header, EventFeed feed,
               const ReadOptions& options)
      : window_(window),
        feed_(feed),
        options_(options),
        scanner_(window, header),
        types_(header, feed),
        maker_(scanner_, header, types_, feed, is_large_file(window)),
        merger_(header, types_, feed),
        pool_(options.threads) {}

  PassReport run() {
    bool stopped = false;
    while (!stopped && !(maker_.has_ended() && pool_.size() == 0)) {
      const bool is_full = fill_pool();
      if (is_full || maker_.has_ended()) {
        stopped = pool_.size() > 0 && !merge_next();
        continue;
      }
      while (!stopped && pool_.size() > 0) stopped = !merge_next();
      stopped = stopped || !wait_for_block();
    }
    PassReport report = merger_.finish();
    // How far the scan ran ahead of an early stop depends on the threads, so then it is not asked.
    report.damage.truncated = stopped ? scanner_.seems_truncated() : scanner_.truncated();
    report.damage.second_trace = !stopped && scanner_.found_second_trace();
    return report;
  }

 private:
  bool fill_pool() {
    const input::Deadline deadline = input::deadline_in(gathering_time);
    while (pool_.size() < std::min(4 * options_.threads, most_batches_ahead)) {
      std::shared_ptr<Batch> batch = maker_.next(deadline);
      if (!batch) return false;
      pool_.submit(std::move(batch));
    }
    return true;
  }

  // False if the pass is to stop here.
  bool merge_next() {
    const std::shared_ptr<Batch> batch = pool_.take();
    const Storage* const storage = window_.storage().get();
    merger_.merge(batch, storage != nullptr ? storage->intact_size() : UINT64_MAX);
    const uint64_t end = batch->blocks.back().block.end;
    mark_progress(window_, end, options_);
    const bool may_stop = is_large_file(window_) || end >= shortcuts_from_bytes || options_.release_after;
    return !(feed_.stopped() && may_stop);
  }

  // False if the pass is to stop instead.
  bool wait_for_block() {
    tell_of_waiting();
    if (options_.release_after && !scanner_.next_arrives(input::deadline_in(*options_.release_after))) {
      merger_.release_all();
      tell_of_waiting();
    }
    if (feed_.stopped()) {
      if (!give_up_at_) give_up_at_ = input::deadline_in(time_to_end);
      return !options_.release_after && scanner_.next_arrives(*give_up_at_);
    }
    while (!scanner_.next_arrives(input::deadline_in(std::chrono::minutes(1)))) {
    }
    return true;
  }

  void tell_of_waiting() const {
    if (options_.before_waiting) options_.before_waiting();
  }

  input::ByteWindow& window_;
  EventFeed feed_;
  const ReadOptions& options_;
  BlockScanner scanner_;
  TypeTable types_;
  BatchMaker maker_;  // outlives those that hold its batches
  Merger merger_;
  OrderedPool<Batch> pool_;
  std::optional<input::Deadline> give_up_at_;
};

}  // namespace

PassReport read_nettrace(input::ByteWindow& window, const FileHeader& header, EventFeed feed,
                         const ReadOptions& options) {
  return NettracePass(window, header, feed, options).run();
}

}  // namespace pvanalyze::nettrace
