// Hands out the records of all buffers in time order, while other threads decode the buffers ahead.
//
// A buffer is opened when its first record is due, so about one for each processor is open at a time. Only
// the records that serve one of the pass's needs take part in the merge. A processor writes its records in
// bursts, so the buffer that leads hands out all that come before any other's without a step on the heap.
#pragma once

#include <list>
#include <memory>
#include <vector>

#include "batch.h"
#include "pvanalyze/base/ordered_pool.h"
#include "type_table.h"

namespace pvanalyze::etl {

// Its views last until the next one is asked for.
struct MergedRecord {
  Record record;
  Route* route = nullptr;
  uint16_t processor = 0;
};

class Merger {
 public:
  // The needs are those of `types`, and may grow during the pass.
  Merger(const BufferIndex& index, TypeTable& types, const ReadOptions& options, Listing listing)
      : index_(index), types_(types), listing_(listing), options_(options), pool_(options.threads) {}
  Merger(const Merger&) = delete;
  Merger& operator=(const Merger&) = delete;
  ~Merger() { index_.release_pages(); }

  // Null at the end. Among equal times the order is that of the files, and so the same in every pass.
  [[gnu::always_inline]] const MergedRecord* next() {
    const bool has_leader = (is_leading_ && needs_ == types_.needs()) || choose_leader();
    if (!has_leader) return nullptr;
    Cursor& leader = *heap_.front().cursor;
    const Entry& entry = *leader.due;
    current_.route = leader.routes[entry.type];
    RecordReader reader(leader.records.subspan(entry.offset));
    if (!reader.next_if_perfinfo(current_.record)) reader.next(current_.record);
    leader.passed = leader.due + 1;
    is_leading_ = leader.seek(needs_) && leader.due->ticks < lead_end_ticks_;
    return &current_;
  }

  // Of the buffers opened so far.
  Ticks last_ticks() const { return last_ticks_; }
  uint64_t damaged_buffers() const { return damaged_buffers_; }

 private:
  struct RoutedBatch {
    std::shared_ptr<Batch> batch;
    std::vector<Route*> routes;  // for the batch's types
  };

  struct Cursor : DecodedBuffer {
    std::span<Route* const> routes;
    std::shared_ptr<RoutedBatch> owner;
    std::span<const Entry>::iterator passed = entries.begin();  // after the last one that was handed out
    std::span<const Entry>::iterator due = entries.begin();     // the next one that is needed, or the end

    bool has_due() const { return due != entries.end(); }

    bool seek(Needs needs) {
      auto entry = passed;
      while (entry != entries.end() && (routes[entry->type]->serves & needs) == 0) ++entry;
      due = entry;
      return has_due();
    }
  };

  struct Head {
    Ticks ticks;  // of the cursor's due entry
    Cursor* cursor;

    bool comes_before(const Head& other) const {
      return ticks != other.ticks ? ticks < other.ticks : cursor->rank < other.cursor->rank;
    }
  };

  bool choose_leader();
  void put_leader_back();
  bool is_buffer_due() const;
  void open_buffer();
  void close_buffers_before(Ticks now);
  void take_batch();
  void submit_batch();
  void enter(Cursor& cursor);

  const BufferIndex& index_;
  TypeTable& types_;
  Listing listing_;
  const ReadOptions& options_;
  Needs needs_ = 0;
  size_t submitted_ = 0;  // these two count buffers
  size_t opened_ = 0;
  Ticks next_buffer_ticks_ = earliest_ticks;
  size_t unreleased_bytes_ = 0;
  std::vector<std::shared_ptr<Batch>> spare_batches_;
  OrderedPool<Batch> pool_;
  std::shared_ptr<RoutedBatch> newest_;
  size_t opened_of_newest_ = 0;
  std::list<Cursor> open_;  // also those with nothing more that is needed, in case the needs grow
  std::vector<Head> heap_;  // the earliest on top, where the leader stays until another is chosen
  bool is_leading_ = false;
  Ticks lead_end_ticks_ = earliest_ticks;  // when another buffer's turn may come
  MergedRecord current_;
  Ticks last_ticks_ = earliest_ticks;
  uint64_t damaged_buffers_ = 0;
};

}  // namespace pvanalyze::etl
