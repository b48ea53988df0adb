// Thread time by the kernel's samples, from `collect` or a machine-wide recording. The kernel samples only
// threads that run, so each sample is CPU time; and its context switches say for how long a thread was off
// its core, and where.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/cpu/sample_group.h"
#include "pvanalyze/analysis/cpu/site_sums.h"
#include "pvanalyze/analysis/cpu/stored_samples.h"
#include "pvanalyze/analysis/cpu/stored_waits.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze {

// How much is kept of the kernel's samples. Each level includes the ones before it, and takes more time and
// memory. Only the last grows with the length of the trace.
enum class SampleDetail : uint8_t {
  totals,        // of each process
  cpu_stacks,    // where threads ran
  all_stacks,    // also where they waited
  threads,       // which thread it was; without that, an origin has `no_thread`
  times_if_few,  // in a long trace it falls back to `all_stacks`
  times,         // of single samples
};

class KernelSamples : Analyzer {
 public:
  KernelSamples(Dispatcher& events, CallSites& sites, const TraceHeader& header, Buckets buckets,
                SampleDetail detail);

  // After the pass. These three cover the whole trace.
  bool has_samples() const { return has_samples_; }
  bool has_switches() const { return has_switches_; }
  bool has_sampled(ProcessId process) const { return sampled_.contains(process); }

  // Context switches tell of a wait only when it is over. The waits that `collect` stores show every thread
  // that sleeps.
  bool has_stored_waits() const { return has_stored_waits_; }

  // Once, before `replay`: adds what the readings have beyond the samples. Returns how much of that is system
  // time.
  double add_unsampled(const KernelReadings& readings);

  // Covers the window. With times it goes thread by thread, each in time order; else spans are empty.
  void replay(const StretchVisitor& visit);

 private:
  // The amount of a wait is in ms. That of a sample is a count, since the interval may be told later.
  struct Span {
    double end_ms = 0;
    double amount = 0;
    SiteId site{};
    bool is_wait = false;
    bool is_unsampled = false;
  };

  void follow_linux(Dispatcher& events, double tick_ms);
  void follow_windows(Dispatcher& events);
  void add_sample(const Event& event, uint32_t count);
  void add_wait(const Event& event, double begin_ms, double end_ms);
  void add(ThreadKey thread, const Span& span);
  void replay_span(ThreadKey thread, const Span& span, const StretchVisitor& visit);
  void add_to_sums(ThreadKey thread, const Span& span);
  void drop_times();
  bool is_wait_of_runtime_thread(SiteId site, bool is_wait);
  Delivery delivery_if(SampleDetail stacks) const;
  SampleGroup group_of(const Origin& origin, bool is_wait, Weight weight) const;

  const Window& window_;
  CallSites& sites_;
  Buckets buckets_;
  SampleDetail detail_;
  double interval_ms_;
  bool has_samples_ = false;
  bool has_switches_ = false;
  bool has_stored_waits_ = false;
  StoredSamples stored_samples_;
  StoredWaits stored_waits_;
  std::vector<ProcessId> stored_processes_;
  HashMap<SiteId, bool> has_no_frames_;
  HashMap<ProcessId, bool> sampled_;
  HashMap<ThreadId, std::optional<double>> left_core_ms_;  // none for a thread that is on its core
  SiteSums sums_;                                          // without times
  OrderedMap<ThreadKey, std::vector<Span>> spans_;         // with times
  std::vector<std::pair<ThreadKey, Span>> unsampled_;      // without times
  size_t span_count_ = 0;
};

}  // namespace pvanalyze
