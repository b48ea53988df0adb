#include "pvanalyze/analysis/gc/gc_time_axis.h"

#include <fmt/format.h>

#include "pvanalyze/analysis/gc/gc_log.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze {
namespace {

std::vector<Member> pause_details(const Gc& gc) {
  return {{"gcNumber", uint64_t{gc.number}},
          {"generation", uint64_t{gc.generation}},
          {"type", std::optional(type_name(gc))},
          {"reason", std::optional(reason_name(gc))},
          {"startTimeMs", gc.start_ms, 3},
          {"pauseDurationMs", gc.pause_ms(), 3},
          number_or_null("heapSizeBeforeMB", to_mb(gc.size_before)),
          number_or_null("heapSizeAfterMB", to_mb(gc.size_after())),
          number_or_null("promotedMB", to_mb(gc.promoted))};
}

class GcsOnTimeAxis final : public TimeAxisAnalyzer {
 public:
  explicit GcsOnTimeAxis(Dispatcher& events) : log_(events) {}

  void draw(TimeAxis& axis, double /*duration_ms*/) override {
    for (const Gc* const gc : log_.pausing_in_window()) {
      const std::string name =
          fmt::format("{}Gen{} GC", gc->type == clr::GcType::background ? "Background " : "", gc->generation);
      for (const Pause& pause : gc->pauses)
        axis.add_pause({gc->process, name, pause.start_ms, pause.end_ms, pause_details(*gc)});
      // A background GC's size is that at its end, long after its start.
      if (gc->size_after() && !gc->overlapped)
        axis.add_point(gc->process, "Heap size after GC", gc->start_ms,
                       number_or_null("MB", to_mb(gc->size_after())));
    }
  }

 private:
  GcLog log_;
};

}  // namespace

std::unique_ptr<TimeAxisAnalyzer> gcs_on_time_axis(Dispatcher& events) {
  return make_time_axis<GcsOnTimeAxis>(events);
}

}  // namespace pvanalyze
