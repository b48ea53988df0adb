// Follows each `await` that suspends, and tells of it when it is over. It remembers only the open ones.
//
// An await names the task that it waits for, and the task of its own method. So the open awaits form chains,
// from a handler down to a library's socket, and a chain is an async call stack. An await's own time is that
// in which no other was open inside it. Names come only after the pass: see await_places.h.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "pvanalyze/analysis/stacks/call_sites.h"

namespace pvanalyze {

struct TaskKey {
  ProcessId process{};
  uint32_t task = 0;

  bool operator==(const TaskKey&) const = default;
  size_t hash() const { return hash_of(process, task); }
};

// The sites of an await and of those around it.
enum class AwaitPath : uint32_t { none };

struct AwaitSum {
  uint64_t count = 0;
  double own_ms = 0;
  uint64_t unfinished = 0;  // those that never ended, and had no other open inside them

  AwaitSum& operator+=(const AwaitSum& other);
};

using AwaitSums = HashMap<AwaitPath, AwaitSum>;

void add_awaits(AwaitSums& sums, const AwaitSums& others);

// For an await that is over, or for a part of its time.
struct Await {
  ThreadKey thread;  // on which it began
  Guid activity;
  double start_ms = 0;
  AwaitPath path{};
  AwaitSum sum;
};

class AwaitChains : Analyzer {
 public:
  // It hears of awaits in the whole trace, whatever the window.
  using Listener = std::function<void(const Await& await)>;

  AwaitChains(Dispatcher& events, CallSites& sites, Listener listener);

  // The await from which the thread came back last, or null. What the thread does next follows from that.
  const Await* resumed_on(ThreadKey thread) const;

  // After the pass. It tells of the awaits that have not ended by that time.
  void finish(double end_ms);

  bool has_any() const { return begun_ > 0; }

  // Innermost first. They have a process, but no thread.
  std::vector<Origin> origins_of(AwaitPath path) const;

 private:
  struct OpenAwait {
    Origin origin;
    Guid activity;
    uint32_t waiting_task = 0;
    double start_ms = 0;
    double inner_ms = 0;  // of the awaits inside it that are over
    uint64_t serial = 0;
    bool has_open_inner = false;  // only at the end of the trace

    TaskKey outer_key() const { return {origin.thread.process, waiting_task}; }
  };

  struct Link {
    AwaitPath inner{};
    SiteId site{};
    ProcessId process{};  // which follows from the site

    bool operator==(const Link&) const = default;
    size_t hash() const { return hash_of(inner, site); }
  };

  void begin(const TaskKey& awaited, OpenAwait await);
  void end(const Event& event, const TaskKey& awaited);
  void count_in_outer(const OpenAwait& await, double end_ms, bool is_unfinished);
  Await tell(const OpenAwait& await, double end_ms, bool is_unfinished);
  const OpenAwait* outer_of(const OpenAwait& await) const;
  AwaitPath extend(AwaitPath inner, const Origin& origin);

  const Remarks& remarks_;
  Listener listener_;
  HashMap<TaskKey, OpenAwait> open_;                // the first await of each task
  HashMap<TaskKey, std::deque<OpenAwait>> behind_;  // the others, of the few tasks that have several
  HashMap<ThreadKey, Await> resumed_;
  Interner<Link, AwaitPath> links_;
  uint64_t begun_ = 0;
  size_t open_count_ = 0;
};

}  // namespace pvanalyze
