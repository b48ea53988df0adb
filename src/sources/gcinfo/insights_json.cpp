// The live view of .NET Insights saves most numbers as strings, and each allocation tick twice: with the GC
// that followed it, and in one list of all. Its parser of traces writes numbers, and ticks without a type.
#include <algorithm>
#include <numeric>
#include <utility>

#include "fields.h"
#include "gc_file.h"
#include "json_objects.h"

namespace pvanalyze::gcinfo {
namespace {

finished::AllocationTick tick_of(const Fields& fields) {
  finished::AllocationTick tick;
  tick.bytes = fields.number("allocSizeBytes").value_or(0);
  tick.type_name = fields.text("typeName");
  if (fields.text("kind") == "Large") tick.kind = clr::HeapKind::large;
  if (fields.text("kind") == "Pinned") tick.kind = clr::HeapKind::pinned;
  return tick;
}

// The pinned heap has no field, but is part of the total.
void read_sizes_after(const Fields& fields, finished::Gc& gc, size_t& unreadable) {
  const std::optional<double> total = fields.number("TotalHeapSize");
  if (!total) return;
  const auto size_of = [&](const char* name) { return fields.size(name, unreadable); };
  auto& sizes = gc.sizes_after.emplace();
  sizes = {size_of("GenerationSize0"), size_of("GenerationSize1"), size_of("GenerationSize2"),
           size_of("GenerationSizeLOH")};
  sizes.back() = std::max(0.0, *total - std::accumulate(sizes.begin(), sizes.end(), 0.0));
}

// What Insights calls the pause is the time from a GC's start to its end.
bool may_run_in_background(const finished::Gc& gc) {
  if (gc.type != clr::GcType::unknown) return gc.type == clr::GcType::background;
  return gc.generation == 2 && gc.reason != clr::GcReason::induced &&
         gc.reason != clr::GcReason::induced_compacting;
}

class InsightsReader {
 public:
  explicit InsightsReader(GcFile& file) : file_(file) {}

  void take(std::string_view path, const Fields& fields) {
    if (path.starts_with("/gcData/*/data/Heaps/*/Generations/")) {
      heap_.push_back(fields.generation(unreadable_sizes_));
    } else if (path == "/gcData/*/data/Heaps/*") {
      heaps_.push_back(std::exchange(heap_, {}));
    } else if (path == "/gcData/*/data") {
      take_gc(fields);
    } else if (path == "/gcData/*/allocData/*/data/data") {
      ticks_before_gc_.push_back(tick_of(fields));
    } else if (path == "/gcData/*") {
      placed_ticks_ += ticks_before_gc_.size();
      for (auto& tick : std::exchange(ticks_before_gc_, {}))
        file_.contents().add(gc_start_ms_, std::move(tick));
    } else if (path == "/allocations/*/data/data") {
      all_ticks_.push_back(tick_of(fields));
    } else if (path == "/allocationSummary/ticks/*") {
      file_.add_allocated(fields.number("RelativeMSec").value_or(0),
                          fields.number("AllocationAmount").value_or(0));
    } else if (path.empty()) {
      file_.set_process(fields.count("processId"), fields.text("processName"),
                        fields.text("processCommandLine"));
    }
  }

  void finish() {
    FinishedFile& contents = file_.contents();
    for (size_t index = placed_ticks_; index < all_ticks_.size(); ++index)
      contents.add(contents.duration_ms, std::move(all_ticks_[index]));
    contents.note(
        ".NET Insights times a GC from its start to its end, so pauses lack the time to stop the threads, "
        "and "
        "those of background GCs are unknown and left out");
  }

 private:
  void take_gc(const Fields& fields) {
    std::vector<finished::Gc::Heap> heaps = std::exchange(heaps_, {});
    std::optional<finished::Gc> gc = fields.gc("Id", "generation");
    const std::optional<double> start_ms = fields.number("PauseStartRelativeMSec");
    if (gc) read_sizes_after(fields, *gc, unreadable_sizes_);
    if (std::exchange(unreadable_sizes_, 0) > 0 || !gc || !gc->pause_ms || !start_ms) return file_.skip_gc();

    const double end_ms = *start_ms + *gc->pause_ms;
    gc->pause_start_ms = gc_start_ms_ = *start_ms;
    if (may_run_in_background(*gc)) gc->pause_ms.reset();
    gc->promoted = fields.number("TotalPromoted");
    gc->heap_count = fields.count("NumHeaps");
    gc->heaps = std::move(heaps);
    file_.add_gc(*start_ms, end_ms, std::move(*gc));
  }

  GcFile& file_;
  finished::Gc::Heap heap_;
  std::vector<finished::Gc::Heap> heaps_;
  size_t unreadable_sizes_ = 0;  // of the GC that is being read
  double gc_start_ms_ = 0;
  std::vector<finished::AllocationTick> ticks_before_gc_;
  std::vector<finished::AllocationTick> all_ticks_;
  size_t placed_ticks_ = 0;  // The rest of all came after the last GC.
};

}  // namespace

void read_insights_json(std::string_view text, GcFile& file) {
  InsightsReader reader(file);
  const auto take = [&reader](std::string_view path, const Fields& fields) { reader.take(path, fields); };
  file.contents().damage.truncated = !for_each_json_object(text, take);
  reader.finish();
}

}  // namespace pvanalyze::gcinfo
