#include "pvanalyze/analysis/gc/gc.h"

#include <numeric>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/schema/clr/catalog.h"

namespace pvanalyze {
namespace {

GenerationHistory history_of(const clr::GcPerHeapHistory::Generation& record) {
  const auto real = [](uint64_t bytes) { return static_cast<double>(bytes); };
  return {real(record.size_before),
          real(record.size_before) - real(record.free_list_before) - real(record.free_objects_before),
          real(record.size_after),
          real(record.size_after) - real(record.free_list_after) - real(record.free_objects_after),
          real(record.pinned_survivors) + real(record.other_survivors)};
}

}  // namespace

GenerationHistory& GenerationHistory::operator+=(const GenerationHistory& other) {
  size_before += other.size_before;
  objects_before += other.objects_before;
  size_after += other.size_after;
  objects_after += other.objects_after;
  survived += other.survived;
  return *this;
}

double Gc::pause_ms() const {
  double sum = 0;
  for (const Pause& pause : pauses) sum += pause.end_ms - pause.start_ms;
  return sum;
}

std::optional<double> Gc::size_after() const {
  if (!sizes_after) return std::nullopt;
  return std::accumulate(sizes_after->begin(), sizes_after->end(), 0.0);
}

std::string type_name(const Gc& gc) {
  if (gc.type == clr::GcType::unknown) return "Unknown";
  return clr::enum_name("GCType", index_of(gc.type));
}

std::string reason_name(const Gc& gc) {
  if (gc.reason == clr::GcReason::unknown) return "Unknown";
  return clr::enum_name("GCReason", index_of(gc.reason));
}

void TrackedGc::add_heap(uint32_t index, std::span<const clr::GcPerHeapHistory::Generation> generations) {
  GcHistory& history = *gc.history;
  HeapHistory& heap = heaps.emplace_back();
  const size_t count = std::min(generations.size(), clr::generation_count);
  for (size_t at = 0; at < count; ++at) {
    const GenerationHistory generation = history_of(generations[at]);
    heap.all += generation;
    if (gc.collects(at)) heap.collected += generation.with_own_survivors();
    history.generations[at] += generation;
  }
  heap.index = index;
  heap.gc_count = 1;
  heap.last_size = heap.all.size_after;
  heap.max_size = std::max(heap.all.size_before, heap.all.size_after);

  history.generation_count = std::max(history.generation_count, count);
  gc.size_before = 0;
  for (const GenerationHistory& generation : history.generations) *gc.size_before += generation.size_before;
}

}  // namespace pvanalyze
