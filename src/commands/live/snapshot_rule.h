// Has the runtime write its heap, and can stop the recording when it has.
//
// A session that asks for the GC itself is not read until that GC is over, so the whole snapshot would pile
// up in the process. So the recording only listens, and a second session asks.
#pragma once

#include <optional>

#include "pvanalyze/analysis/heap/snapshot_end.h"
#include "pvanalyze/record/eventpipe/side_session.h"
#include "pvanalyze/record/recording.h"
#include "pvanalyze/record/stop_rule.h"

namespace pvanalyze {

class SnapshotRule final : public record::StopRule {
 public:
  // Takes the request for the GC out of the plan.
  SnapshotRule(const record::Target& target, record::RecordingPlan& plan, bool stops_recording);

  void subscribe(Dispatcher& events, const TraceHeader& header) override;
  bool should_stop(const record::RecordingProgress& progress) override;
  void conclude(const Remarks& remarks) override;

 private:
  const record::Target& target_;
  Milliseconds patience_;
  bool stops_recording_;
  std::optional<SnapshotEnd> end_;
  std::optional<record::SideSession> request_;
  std::string trouble_;
  bool is_answered_ = false;
  bool has_snapshot_ = false;
};

}  // namespace pvanalyze
