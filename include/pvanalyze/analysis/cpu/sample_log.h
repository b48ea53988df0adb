// What the runtime's sampler saw, over the whole trace.
//
// The sampler stops all threads, records each, and sleeps. Such a round comes less often than the nominal
// interval says, and not at all during a GC pause. So a sample weighs the time since the round before, up to
// a cap that depends on the median of those gaps. The median and the names of frames are known only at the
// end, so the pass keeps a log: eight bytes for each run of rounds in which a thread stayed in one place.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "pvanalyze/analysis/stacks/call_sites.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

// What is known of a sample besides its stack.
struct SampleTraits {
  bool is_managed : 1 = false;
  bool in_contention : 1 = false;
  bool is_still : 1 = false;  // the thread's last 8 samples had the very same addresses
  bool is_stuck : 1 = false;  // and so had its last 50
  bool in_window : 1 = false;

  bool operator==(const SampleTraits&) const = default;
};

// A thread's samples in consecutive rounds, all alike.
struct SampleRun {
  SiteId site{};
  size_t first_round = 0;
  size_t length = 0;
  uint32_t bucket = 0;
  SampleTraits traits;

  size_t end_round() const { return first_round + length; }
};

class SampledThread {
 public:
  void append(const SampleRun& sample);

  // In time order.
  template <class Visitor>
  void for_each_run(Visitor visit) const {
    size_t round = 0;
    for (const Entry& entry : entries_) {
      if (entry.length > 0)
        visit(SampleRun{SiteId{entry.site}, round, entry.length, entry.bucket, entry.traits});
      round += entry.length > 0 ? entry.length : entry.site;
    }
  }

 private:
  // One of no length stands for `site` rounds that the thread was not in.
  struct Entry {
    uint32_t site = 0;
    uint16_t length = 0;
    uint8_t bucket = 0;
    SampleTraits traits;
  };

  std::vector<Entry> entries_;
  size_t rounds_ = 0;  // how many the entries cover
};

// For how long the runtime kept the threads stopped. It says so only if its GC events were recorded.
struct StoppedTime {
  double by_sampler_ms = 0;
  double by_gc_ms = 0;
};

// The vectors are by round.
struct Rounds {
  std::vector<double> times_ms;
  std::vector<StoppedTime> stops;  // since the round before; up to the last round that had any
  std::vector<double> lengths_ms;  // what a sample weighs; after `weigh`
  double usual_gap_ms = 0;

  size_t size() const { return times_ms.size(); }
  StoppedTime stopped(size_t round) const { return round < stops.size() ? stops[round] : StoppedTime(); }
  double gap_ms(size_t round) const {
    return round == 0 ? usual_gap_ms : times_ms[round] - times_ms[round - 1];
  }

  void weigh(double nominal_interval_ms);
  // For a sampler that runs on the program's own thread, and writes nothing while that is idle.
  void weigh_between_rests(double nominal_interval_ms);
};

struct SampledProcess {
  Rounds rounds;
  OrderedMap<ThreadId, SampledThread> threads;
  std::optional<ThreadId> sampler_thread;
};

class SampleLog : Analyzer {
 public:
  // There may be 256 buckets at most.
  SampleLog(Dispatcher& events, CallSites& sites, Buckets buckets);

  // After the pass. It has only the processes with samples.
  OrderedMap<ProcessId, SampledProcess>& processes() { return processes_; }

 private:
  // Adds up the time between the runtime's events for stopping and restarting all threads.
  struct Stopwatch {
    std::optional<ThreadId> sampler;  // while it has stopped them
    bool in_gc = false;
    double read_ms = 0;
    StoppedTime sum;

    void advance(double time_ms);
  };

  struct ThreadProgress {
    SampledProcess* process = nullptr;  // from its first sample on, like the next
    SampledThread* log = nullptr;
    size_t next_round = 0;  // the one after its last sample
    StackId stack = StackId::none;
    uint32_t repeats = 0;  // of that stack, before the last sample
    bool in_contention = false;
    std::optional<StackId> contention_stack;
  };

  void follow_contention(Dispatcher& events);
  void follow_stops(Dispatcher& events);
  void add_sample(const Event& event, bool is_managed);
  void begin_round(const Event& event, SampledProcess& process);

  const Window& window_;
  CallSites& sites_;
  Buckets buckets_;
  OrderedMap<ProcessId, SampledProcess> processes_;
  HashMap<ProcessId, Stopwatch> stopwatches_;
  HashMap<ThreadKey, ThreadProgress> threads_;
};

}  // namespace pvanalyze
