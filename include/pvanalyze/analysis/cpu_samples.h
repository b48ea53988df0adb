// The sampler's samples, weighed by real time and told apart as running or waiting.
//
// The sampler stops all threads, records each, and sleeps. Such a round comes less often than the nominal
// interval says, and not at all during a GC pause. So a sample weighs the time since the round before, up to
// a cap that depends on the median of those gaps. The median and the names of frames are known only at the
// end, so the pass keeps a log: one entry for each stretch in which a thread stayed in the same place.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "pvanalyze/analysis/profile_builder.h"
#include "pvanalyze/analysis/thread_state.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze {

// Samples that are alike in all that matters.
struct SampleGroup {
  Origin origin;
  uint32_t bucket = 0;
  Weight weight;  // in ms
  bool is_running = false;
  bool may_be_blocked = false;  // counted as running, but it stayed put outside managed code
};

// What is known of such a group during the pass.
struct SampleKey {
  Origin origin;
  uint32_t bucket = 0;
  SampleTraits traits;

  bool operator==(const SampleKey&) const = default;
  size_t hash() const { return hash_of(origin.hash(), bucket, traits.is_managed, traits.is_still); }
};

enum class ThreadStates : uint8_t { running, waiting, all };

bool is_among(const SampleGroup& group, ThreadStates states);

class CpuSamples : Analyzer {
 public:
  CpuSamples(Dispatcher& events, CallSites& sites, const TraceHeader& header, Buckets buckets = {});

  // These are for after the pass, and cover the window.

  const std::vector<SampleGroup>& groups();
  std::vector<OriginWeight> weights(ThreadStates states);
  Weight total(ThreadStates states);

  // Nothing if the process has no samples at all.
  std::optional<double> running_ms(ProcessId process);

  // Calls `visit(group, end_ms, length_ms)` for each sample, in time order within each thread.
  void replay(const std::function<void(const SampleGroup&, double, double)>& visit);

 private:
  // A thread's samples in consecutive rounds, all with one key.
  struct Stretch {
    uint32_t key;
    uint32_t first_round;
    uint32_t length;
  };

  struct Rounds {
    std::deque<double> times_ms;
    std::deque<double> kernel_times_ms;  // each sample of a machine-wide recording is a round of its own
    double median_gap_ms = 0;
    std::optional<double> running_ms;
  };

  struct Thread {
    Rounds* rounds = nullptr;
    size_t next_round = 0;  // the one after its last sample
    StackId stack = StackId::none;
    uint32_t repeats = 0;  // of that stack, before the last sample
    bool in_contention = false;
    std::optional<StackId> contention_stack;
    SampleKey key;
    Stretch* stretch = nullptr;
  };

  Thread& thread_of(const Event& event);
  void add_sample(const Event& event, bool is_managed);
  void add_kernel_sample(const Event& event);
  void log(const Event& event, Thread& thread, SampleTraits traits, size_t round);
  void finish();
  template <class Visitor>
  void for_each_sample(Visitor visit);

  const Window& window_;
  CallSites& sites_;
  double nominal_interval_ms_;
  Buckets buckets_;
  OrderedMap<ProcessId, Rounds> rounds_;
  HashMap<ThreadKey, Thread> threads_;
  Interner<SampleKey> keys_;
  std::deque<Stretch> stretches_;
  std::optional<std::vector<SampleGroup>> groups_;  // by key
};

}  // namespace pvanalyze
