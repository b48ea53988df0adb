// Stops a recording when the runtime has written its heap, or has plainly not begun to.
#pragma once

#include <optional>

#include "pvanalyze/analysis/heap/snapshot_end.h"
#include "pvanalyze/record/stop_rule.h"

namespace pvanalyze {

class SnapshotRule final : public record::StopRule {
 public:
  explicit SnapshotRule(Milliseconds patience) : patience_(patience) {}

  void subscribe(Dispatcher& events, const TraceHeader& /*header*/) override {
    end_.emplace(events, [this] { has_snapshot_ = true; });
  }

  bool should_stop(const record::RecordingProgress& progress) override {
    constexpr uint64_t size_without_objects = 1 << 20;
    return has_snapshot_ || (progress.elapsed > 4 * patience_ && progress.bytes < size_without_objects);
  }

  void conclude(const Remarks& remarks) override {
    if (!has_snapshot_)
      remarks.warn("noSnapshot", "the recording ended before the runtime had written its heap");
  }

 private:
  Milliseconds patience_;
  std::optional<SnapshotEnd> end_;
  bool has_snapshot_ = false;
};

}  // namespace pvanalyze
