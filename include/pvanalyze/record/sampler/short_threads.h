// A thread gets its first sample when it has run for a whole interval, so one that ends sooner never gets
// any. Its starter loses too: when one takes the other's core the kernel swaps their timers, and the older
// one ends with the new thread. So while a program ends threads often, both are sampled closely. Of those
// samples one is kept for each millisecond of all their time together, so the trace grows no faster than
// usual.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "pvanalyze/base/hash.h"
#include "pvanalyze/record/added_events.h"
#include "pvanalyze/record/sampler/perf_records.h"

namespace pvanalyze::record {

class ShortThreads {
 public:
  // What a close sample stands for, if it is kept.
  static constexpr std::chrono::nanoseconds kept_weight{1'000'000};

  static bool is_close(const PerfSample& sample);

  explicit ShortThreads(SampleRings& rings) : rings_(rings) {}

  void note(const PerfThreadStart& start, Instant now);
  void note(const PerfThreadEnd& end, Instant now);

  // After the rings were emptied: begins, renews or ends the close sampling.
  void steer(Instant now);
  bool samples_closely() const { return close_interval_.has_value(); }

  // Whether a sample goes into the trace. Each is asked about once, in the order of its ring.
  bool keeps(const PerfSample& sample);

 private:
  // Numbers from 0 to 1, of which any few in a row are spread evenly, and which have no period.
  class EvenFractions {
   public:
    double next();

   private:
    double last_ = 0;
  };

  struct Starter {
    size_t starts = 0;
    Instant last_start;
  };

  struct End {
    Instant time;
    uint64_t kept_samples = 0;  // until then
  };

  bool do_threads_end_often(Instant now) const;
  std::vector<uint32_t> threads_to_watch(Instant now);
  bool keeps_close(const PerfSample& sample);

  SampleRings& rings_;
  std::map<uint32_t, Starter> starters_;
  std::deque<End> last_ends_;
  uint64_t kept_samples_ = 0;

  std::optional<std::chrono::nanoseconds> close_interval_;
  HashMap<uint32_t, bool> closely_sampled_;
  Instant renewal_;
  EvenFractions interval_choices_;

  std::chrono::nanoseconds unkept_{};  // the close samples' time beyond that of the kept ones
  std::chrono::nanoseconds due_at_{};
  EvenFractions due_choices_;
};

}  // namespace pvanalyze::record
