#include "pvanalyze/analysis/gc/gc.h"

#include <numeric>

#include "pvanalyze/schema/clr/catalog.h"

namespace pvanalyze {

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
  return clr::enum_name("GCType", index_of(gc.type));
}

std::string reason_name(const Gc& gc) {
  return clr::enum_name("GCReason", index_of(gc.reason));
}

}  // namespace pvanalyze
