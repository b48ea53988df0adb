// Consecutive blocks, decoded together. Decoding reads only the blocks and what is constant, so any core
// can do it. It keeps the events that someone wants, and of the others only their numbering.
#pragma once

#include <memory>
#include <vector>

#include "block_scanner.h"
#include "pvanalyze/trace/event.h"
#include "type_table.h"

namespace pvanalyze::nettrace {

// An event whose references to other blocks are still to be resolved.
struct Record {
  Event event;  // Its stack is as yet the file's number for it. In version 6, so are its two threads.
  uint32_t labels = 0;
  uint32_t context = 0;  // its place among the contexts of its batch, from 1; 0 if nobody wants it
  // Among equal times: 0 for a sorted record, else 1, to which the merger adds the capture thread's rank.
  uint32_t precedence = 0;
  bool is_count = false;  // it is for Audience::counting
};

// Records that one thread wrote one after another, with no number missing.
struct CaptureRun {
  uint64_t thread = 0;
  uint32_t first_sequence = 0;
  uint32_t last_sequence = 0;
  size_t first_record = 0;  // its wanted records reach from here to those of the next run
};

struct DecodedBlock {
  Block block;
  bool skipped = false;  // it lies outside the window, and only its header was read
  size_t runs_end = 0;   // it has the batch's runs and records from the previous block's ends to these
  size_t records_end = 0;
  Ticks last_ticks = earliest_ticks;
  Ticks sorted_ticks = earliest_ticks;  // nothing after this block is earlier
  uint64_t undefined_events = 0;
};

// What stays the same for a whole pass.
struct DecodeSettings {
  Dialect dialect = Dialect::v4;
  Clock clock;
  ProcessId process{};               // of all threads, before version 6
  std::vector<Ticks> count_borders;  // sorted
};

struct Batch {
  const DecodeSettings* settings = nullptr;
  std::shared_ptr<const Routes> routes;
  std::vector<DecodedBlock> blocks;
  std::vector<CaptureRun> runs;
  std::vector<Record> records;
  std::vector<EventContext> contexts;

  void run();

  // Keeps the room in its lists, for another use.
  void clear();
};

}  // namespace pvanalyze::nettrace
