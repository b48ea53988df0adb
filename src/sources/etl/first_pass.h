// What a reader needs to know before the file tells it: the process of a thread that is listed only later,
// the stack that a key stands for, the pieces of stacks that come long after their events, and manifests that
// come after their events. Finding these takes a pass of its own, so it is made only once something is asked.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "descriptions.h"
#include "merger.h"
#include "pvanalyze/trace/stack_table.h"
#include "stack_piece.h"

namespace pvanalyze::etl {

// Counts the definitions of all keys in time order, from 1.
enum class DefinitionNumber : uint32_t { none };

class FirstPass {
 public:
  FirstPass(const BufferIndex& index, const ReadOptions& options);

  // Thread ids are reused all the time. `unknown_id` if the file never names the thread.
  uint32_t process_of(uint32_t thread, Ticks ticks) const;

  // The ids are those of `stacks()`, and none where the file has no answer.
  StackId next_definition_of(const StackKey& key, DefinitionNumber latest) const;
  StackId late_piece(uint32_t thread, Ticks event_ticks, Half half) const;
  StackId late_user_half_for_waiting(uint32_t thread, Ticks event_ticks) const;
  const StackTable& stacks() const { return stacks_; }

  const Descriptions& descriptions() const { return descriptions_; }

 private:
  struct Ownership {
    Ticks since;
    uint32_t process;
  };

  struct KeyHistory {
    StackId first_stack = StackId::none;
    DefinitionNumber latest_definition = DefinitionNumber::none;
  };

  // A key is resolved only when it is asked for, since its definition comes later still.
  struct LatePiece {
    Ticks ticks;
    std::optional<StackKey> key;
    DefinitionNumber latest_definition;
    StackId stack;
  };

  struct LateUserHalf {
    Ticks waiting_since;  // it completes the events from then on
    LatePiece piece;
  };

  struct PieceOwner {
    uint32_t thread;
    Ticks event_ticks;
    bool is_kernel_half;

    bool operator==(const PieceOwner&) const = default;
    size_t hash() const { return hash_of(thread, event_ticks); }
  };

  void add_thread(const MergedRecord& merged);
  void add_definition(const MergedRecord& merged);
  void add_piece(const MergedRecord& merged);
  StackId stack_of(const LatePiece& piece) const;

  const TraceHeader& header_;
  Ticks wait_ticks_;
  HashMap<uint32_t, std::vector<Ownership>> threads_;
  StackTable stacks_;
  HashMap<StackKey, KeyHistory> keys_;
  std::deque<StackId> next_stacks_;  // by definition: the stack in the next one of its key
  HashMap<uint32_t, std::optional<Ticks>> waiting_since_;  // by thread
  HashMap<uint32_t, std::vector<LateUserHalf>> late_user_halves_;
  HashMap<PieceOwner, LatePiece> late_pieces_;
  Descriptions descriptions_;
};

// Makes the first pass when it is first called.
using LazyFirstPass = std::function<const FirstPass&()>;

}  // namespace pvanalyze::etl
