// Hands out the records of all buffers in time order, while other threads decode the buffers ahead.
//
// A buffer is opened when its first record is due, so about one for each processor is open at a time. Only
// the records that serve one of the pass's needs take part in the merge.
#pragma once

#include <list>
#include <memory>
#include <vector>

#include "batch.h"
#include "pvanalyze/base/ordered_pool.h"
#include "type_table.h"

namespace pvanalyze::etl {

// Orders all records of a recording, the same in every pass.
struct Position {
  Ticks ticks = earliest_ticks;
  uint32_t rank = 0;    // of the buffer
  uint32_t offset = 0;  // in it

  bool operator==(const Position&) const = default;
  bool operator<(const Position& other) const {
    if (ticks != other.ticks) return ticks < other.ticks;
    return rank != other.rank ? rank < other.rank : offset < other.offset;
  }
};

// Its views last until the next one is asked for.
struct MergedRecord {
  Record record;
  Route* route = nullptr;
  Position position;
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

  // Null at the end.
  const MergedRecord* next();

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
    size_t passed = 0;  // the entries up to the last one that was handed out
    size_t due = 0;     // the next entry that is needed, or the end
  };

  struct Head {
    Position position;
    Cursor* cursor;
  };

  bool is_buffer_due() const;
  void open_buffer();
  void close_buffers_before(Ticks now);
  void take_batch();
  void submit_batch();
  bool seek(Cursor& cursor, Head& head) const;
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
  std::vector<Head> heap_;  // the earliest on top
  MergedRecord current_;
  Ticks last_ticks_ = earliest_ticks;
  uint64_t damaged_buffers_ = 0;
};

}  // namespace pvanalyze::etl
