// A sink that holds only the latest part of a recording, in memory, and saves that as an ordinary trace: one
// that begins where its events begin, has all that they refer to, and has lost nothing by being cut.
//
//        dropped      |  margin  |<---------- time ---------->|
//   ------------------+----------+----------------------------+--> now
//   lasting events,              a saved trace begins here
//   stacks still in use
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "pvanalyze/base/channel.h"
#include "pvanalyze/record/renumbering.h"
#include "pvanalyze/record/ring/lasting_events.h"
#include "pvanalyze/record/ring/loaded_code.h"

namespace pvanalyze::record {

struct RingLimits {
  std::optional<Milliseconds> time;
  uint64_t bytes = 0;
};

class Ring final : public TraceSink {
 public:
  explicit Ring(RingLimits limits) : limits_(limits) {}

  void begin(const TraceHeader& header) override;
  void add(const TraceBlock& block) override;
  void end(bool is_whole) override { is_whole_ = is_whole; }

  // Drops what has become too old.
  void advance_to(Ticks now);

  // Until the next `save`, time counts back from this moment instead of from now, and at least to `since`.
  void hold(Ticks moment, Ticks since);
  // What came after that moment has taken half of the room, and would now crowd out what led to it.
  bool is_full() const { return held_from_ && bytes_since_hold_ > limits_.bytes / 2; }

  bool has_all_until(Ticks ticks) const;

  // Leaves out the events after `until`. Returns the trace's length in ms. It can be called again later.
  double save(TraceSink& sink, Ticks until);

  uint64_t size() const { return size_; }
  LoadedCode& code() { return code_; }

  // Whether the limit on size leaves less than the time that was asked for.
  bool is_short_of_time() const { return limits_.time && dropped_until_ > wanted_start(); }

 private:
  struct Block {
    BlockKind kind{};
    std::string content;
    std::optional<nettrace::TickRange> time;

    TraceBlock view() const { return {kind, as_bytes(std::string_view(content))}; }
  };

  Ticks moved(Ticks ticks, Milliseconds time) const;
  Ticks wanted_start() const;
  void drop_before(Ticks ticks);
  void drop_oldest();
  void keep_stacks(Block block);
  TraceHeader header_from(Ticks earliest) const;
  Ticks write_blocks(TraceSink& sink, Ticks from, Ticks until) const;

  RingLimits limits_;
  TraceHeader header_;
  std::vector<Block> definitions_;
  std::deque<Block> blocks_;
  std::deque<Block> earlier_stacks_;  // which no sequence point has ended yet
  LastingEvents lasting_;
  LoadedCode code_;
  Renumbering numbers_;
  uint64_t size_ = 0;
  Ticks now_ = 0;      // It stands still once the session's own rundown has begun.
  Ticks present_ = 0;  // This goes on.
  Ticks newest_ = 0;   // of the events
  Ticks last_arrival_ = 0;
  Ticks dropped_until_ = earliest_ticks;
  std::optional<Ticks> held_from_;
  uint64_t bytes_since_hold_ = 0;
  bool is_whole_ = false;
};

}  // namespace pvanalyze::record
