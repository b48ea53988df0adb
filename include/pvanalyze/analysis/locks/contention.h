// The times that threads waited for a lock that another thread held.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/locks/lock_owners.h"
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

// A wait belongs to the window in which it began.
class Contention : Analyzer {
 public:
  Contention(Dispatcher& events, CallSites& sites);

  // Call it after the pass. Waits that have not ended count until the end of the trace.
  void finish(double duration_ms);

  const WaitTotals& totals() const { return totals_; }
  uint64_t unfinished_waits() const { return unfinished_waits_; }
  std::vector<OriginWeight> weights() const;

  // The longest total wait first.
  std::vector<WaitRow> by_method() const;
  // Only the first `top` are made, since a program can have millions of locks. 0 means all.
  std::vector<WaitRow> by_lock(size_t top) const;

 private:
  struct OpenWait {
    WaitGroup group;
    double start_ms = 0;
  };

  bool is_selected(const OpenWait& wait) const;
  void add(const OpenWait& wait, double length_ms);

  template <class Key, class KeyOf>
  std::vector<WaitRow> rows_by(KeyOf key_of) const;

  const Window& window_;
  CallSites& sites_;
  LockOwners owners_;
  OrderedMap<ThreadKey, std::optional<OpenWait>> open_waits_;
  OrderedMap<WaitGroup, WaitTotals> groups_;
  WaitTotals totals_;
  uint64_t unfinished_waits_ = 0;
};

}  // namespace pvanalyze
