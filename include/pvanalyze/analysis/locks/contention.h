// The times that threads waited for a lock that another thread held.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/locks/lock_owners.h"
#include "pvanalyze/analysis/locks/thread_stays.h"
#include "pvanalyze/analysis/stacks/profile_builder.h"

namespace pvanalyze {

struct WaitTotals {
  uint64_t count = 0;
  double total_ms = 0;
  double max_ms = 0;

  WaitTotals& operator+=(const WaitTotals& other);
};

// The runtime tells which lock it was, and who held it, since .NET 8. Both are 0 where it does not.
struct WaitGroup {
  Origin origin;
  uint64_t lock_id = 0;
  ThreadId owner{};
  bool is_stuck = false;

  bool operator==(const WaitGroup&) const = default;
  size_t hash() const { return hash_of(origin.hash(), lock_id, owner); }
};

struct WaitRow {
  FrameName method;                 // in a row by lock, the one that waited longest for it
  std::optional<uint64_t> lock_id;  // only in a row by lock
  WaitTotals totals;
  std::vector<std::pair<LockOwner, WaitTotals>> owners;  // the longest waited for first
  std::vector<OriginWeight> origins;
};

// A wait that had lasted too long when the recording ended.
struct StuckWait {
  Origin origin;
  double waited_ms = 0;
  std::optional<ThreadId> owner;
  bool began_before = false;  // the recording, or the window
};

// A wait belongs to the window in which it began. Waits within the machinery of tracing are left out.
class Contention : Analyzer {
 public:
  Contention(Dispatcher& events, CallSites& sites);

  // Call it after the pass. Waits that have not ended count until the end of the trace. Those that began
  // before it have no events, and are taken from the stays.
  void finish(double duration_ms, const ThreadStays& stays);

  const WaitTotals& totals() const { return totals_; }
  const std::vector<StuckWait>& stuck_waits() const { return stuck_waits_; }
  std::vector<OriginWeight> weights(bool with_stuck = true) const;

  // The longest total wait first. Notes say which waits are left out, and which have no start or no end.
  std::vector<WaitRow> by_method() const;
  // Only the first `top` are made, since a program can have millions of locks. 0 means all.
  std::vector<WaitRow> by_lock(size_t top) const;

 private:
  struct OpenWait {
    WaitGroup group;
    double start_ms = 0;
  };

  struct ThreadWaits {
    std::optional<OpenWait> open;
    double last_end_ms = -forever_ms;
  };

  void add_unfinished(OpenWait wait, double duration_ms, const ThreadStay* stay);
  void add_unreported(const ThreadStay& stay);
  void leave_out_tracing();
  void note_doubts() const;
  bool is_selected(const OpenWait& wait) const;
  void add(const OpenWait& wait, double length_ms);

  template <class Key, class KeyOf>
  std::vector<WaitRow> rows_by(KeyOf key_of) const;

  const Window& window_;
  const Remarks& remarks_;
  CallSites& sites_;
  LockOwners owners_;
  OrderedMap<ThreadKey, ThreadWaits> threads_;
  OrderedMap<WaitGroup, WaitTotals> groups_;
  WaitTotals totals_;
  WaitTotals of_tracing_;
  uint64_t unfinished_waits_ = 0;
  uint64_t unreported_waits_ = 0;
  std::vector<StuckWait> stuck_waits_;
  std::optional<double> stopped_ms_;  // when events ceased to be written; the rundown can take seconds more
};

}  // namespace pvanalyze
