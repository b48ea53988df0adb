#include "pvanalyze/analysis/requests/time_parts.h"

#include <algorithm>
#include <utility>

namespace pvanalyze {

TimePart TimeParts::largest() const {
  return static_cast<TimePart>(std::max_element(ms.begin(), ms.end()) - ms.begin());
}

TimeAccount::TimeAccount(ActivityEvidence evidence, CpuSamples& samples) : evidence_(std::move(evidence)) {
  for (const SampleGroup& group : samples.groups()) {
    if (group.weight.samples == 0) continue;
    SiteSamples& site = sites_[group.origin.site];
    if (group.is_running()) {
      site.running += group.weight;
      all_running_ += group.weight;
    } else {
      site.waiting_ms += group.weight.amount;
    }
  }
}

std::optional<TimeParts> TimeAccount::parts_of(const TimeUse& use) const {
  if (!evidence_.has_ids) return std::nullopt;
  const TimeEvidence& has = evidence_.time;
  TimeParts parts;
  if (has.has_lock_waits) parts[TimePart::lock_wait] = use.lock_wait_ms;
  if (has.has_pauses) parts[TimePart::gc_pause] = use.gc_pause_ms;
  if (has.has_calls) parts[TimePart::outgoing] = use.outgoing_ms;
  if (has.has_children) parts[TimePart::child] = use.child_ms;
  if (has.following == ThreadFollowing::none) {
    parts[TimePart::unknown] = use.unknown_ms + use.other_ms;
    return parts;
  }
  parts[TimePart::awaiting] = use.other_ms;
  if (has_samples()) {
    split_thread_time(use, parts);
    if (use.unknown_ms > 0) parts[TimePart::unknown] = use.unknown_ms;
  } else {
    parts[TimePart::unknown] = use.unknown_ms + use.unsampled_ms;
  }
  return parts;
}

// A site at which threads were seen both running and waiting is split as all its samples are.
void TimeAccount::split_thread_time(const TimeUse& use, TimeParts& parts) const {
  double on_thread_ms = use.unsampled_ms;
  double running_ms = use.unsampled_ms;
  for (const auto& [id, time_ms] : use.sampled_ms) {
    const auto site = sites_.find(id);
    const SiteSamples seen = site == sites_.end() ? SiteSamples() : site->second;
    on_thread_ms += time_ms;
    running_ms += time_ms * (1 - percent_of(seen.waiting_ms, seen.waiting_ms + seen.running.amount) / 100);
  }
  // The kernel samples only running threads, so what its samples do not cover was blocked.
  if (evidence_.time.has_kernel_samples) {
    running_ms = 0;
    for (const auto& [id, count] : use.kernel_samples) {
      const auto site = sites_.find(id);
      // The CPU profile has a sample in the kernel or the JIT at a site of its own.
      const bool is_known = site != sites_.end() && site->second.running.samples > 0;
      const Weight running = is_known ? site->second.running : all_running_;
      if (running.samples > 0)
        running_ms += running.amount * static_cast<double>(count) / static_cast<double>(running.samples);
    }
  }
  parts[TimePart::running] = std::min(running_ms, on_thread_ms);
  parts[TimePart::blocked] = std::max(0.0, on_thread_ms - running_ms);
}

std::optional<double> TimeAccount::allocated_by(const TimeUse& use) const {
  if (!evidence_.has_ids) return std::nullopt;
  if (evidence_.time.has_allocation_samples) return use.sampled_bytes;
  return evidence_.time.has_allocation_ticks ? std::optional(use.tick_bytes) : std::nullopt;
}

}  // namespace pvanalyze
