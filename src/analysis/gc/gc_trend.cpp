#include "pvanalyze/analysis/gc/gc_trend.h"

#include <algorithm>

#include "pvanalyze/analysis/gc/gc_summary.h"

namespace pvanalyze {
namespace {

constexpr double trend_span_ms = 10'000;

}  // namespace

void GcTrend::add(const Gc& gc) {
  ++gc_count_;
  if (gc.sizes_after) heap_size_ = gc.size_after();
  RecentGc added{gc.pauses.back().end_ms, gc.pause_ms()};
  if (gc.has_generations()) {
    if (previous_) {
      added.allocated = allocated_before(gc, *previous_);
      added.allocating_ms = std::max(0.0, added.end_ms - measured_until_ms_);
    }
    measured_until_ms_ = std::max(measured_until_ms_, added.end_ms);
    previous_ = gc;
  }
  while (!recent_.empty() && recent_.front().end_ms < added.end_ms - trend_span_ms) recent_.pop_front();
  recent_.push_back(added);
}

std::optional<double> GcTrend::allocated_per_second(double now_ms) const {
  double bytes = 0;
  double time_ms = 0;
  for (const RecentGc& gc : recent_) {
    if (gc.end_ms < now_ms - trend_span_ms) continue;
    bytes += gc.allocated;
    time_ms += gc.allocating_ms;
  }
  return time_ms > 0 ? std::optional(bytes / time_ms * 1000) : std::nullopt;
}

double GcTrend::pause_percent(double now_ms) const {
  const double from_ms = std::max(0.0, now_ms - trend_span_ms);
  double paused_ms = 0;
  for (const RecentGc& gc : recent_)
    paused_ms += std::clamp(gc.end_ms - from_ms, 0.0, std::max(0.0, gc.pause_ms));
  return std::min(100.0, percent_of(paused_ms, now_ms - from_ms));
}

}  // namespace pvanalyze
