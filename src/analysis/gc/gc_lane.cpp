#include "pvanalyze/analysis/gc/gc_lane.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "pvanalyze/analysis/gc/gc_summary.h"

namespace pvanalyze {
namespace {

class GcLane final : public LaneAnalyzer {
 public:
  explicit GcLane(LaneInputs& inputs) : buckets_(inputs.buckets), log_(inputs.events) {}

  std::vector<LaneBucket> finish(const PassReport& /*report*/) override {
    // A GC is counted, with all its pause, in the bucket of its start.
    std::vector<std::vector<const Gc*>> started(buckets_.count);
    for (const Gc* const gc : log_.starting_in_window()) started[buckets_.of(gc->start_ms)].push_back(gc);
    const std::vector<double> paused_ms = paused_by_bucket();

    std::vector<LaneBucket> buckets;
    for (size_t index = 0; index < started.size(); ++index) {
      const std::vector<const Gc*>& gcs = started[index];
      const PauseStatistics pauses = pause_statistics(gcs);
      const bool has_gen2 =
          std::any_of(gcs.begin(), gcs.end(), [](const Gc* gc) { return gc->generation == 2; });
      buckets.push_back({.height = paused_ms[index],
                         .members = {{"gcCount", uint64_t{gcs.size()}},
                                     {"totalPauseMs", pauses.total_ms},
                                     {"maxPauseMs", pauses.max_ms},
                                     {"hasGen2", has_gen2},
                                     {"pausedMs", paused_ms[index]}},
                         .count = fmt::format("{}{}", gcs.size(), has_gen2 ? '*' : ' ')});
    }
    return buckets;
  }

 private:
  // The parts of all pauses that lie within each bucket.
  std::vector<double> paused_by_bucket() const {
    std::vector<double> paused_ms(buckets_.count);
    for (const ProcessGcs* const process : log_.processes()) {
      for (const Gc& gc : process->gcs) {
        for (const Pause& pause : gc.pauses) {
          for (size_t index = buckets_.of(pause.start_ms); index <= buckets_.of(pause.end_ms); ++index) {
            const double from_ms = std::max(pause.start_ms, buckets_.start_ms(index));
            paused_ms[index] += std::max(0.0, std::min(pause.end_ms, buckets_.start_ms(index + 1)) - from_ms);
          }
        }
      }
    }
    return paused_ms;
  }

  Buckets buckets_;
  GcLog log_;
};

}  // namespace

Lane gc_lane() {
  return {.name = "gc",
          .make = make_lane<GcLane>,
          .title = "Paused ms",
          .decimals = 1,
          .is_default = true,
          .count_title = "GCs",
          .legend = "* marks a gen2 GC."};
}

}  // namespace pvanalyze
